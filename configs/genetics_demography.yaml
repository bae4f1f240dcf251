# Simulates a demographic history at its true size, and samples each deme at its end.
#
#   kiln run genetics_demography --set model=out_of_africa.yaml --set output=series.tsv \
#     --set vcf=sample.vcf.gz --set statistics=sample.json --set plot=series.png
#
# `kiln check` with the same settings says whether it fits the memory. docs/genetics.md has the model, and says
# when a coalescent simulator is the better tool.
version: 1
summary: Forward simulation of a Demes model, with a time series, a VCF sample and its statistics.
vars:
  model: null # a Demes YAML file
  burn_in: null # generations before its oldest event; by default 10 times the size then
  length_bp: 1000000
  start_bp: 1 # where those bases begin on the genetic map
  genetic_map: null # HapMap or PLINK; it takes the place of the rate
  recombination_rate: 1e-8 # per base and gamete
  mutation_rate: 1e-8
  mutation_classes: # as in genetics_wright_fisher.yaml
    - {fraction: 1, s: 0}
  replicates: 1
  random_seed: 0
  record_every: 100
  sample_size: 50 # individuals from each deme of the first replicate
  expected_sites: null # the sites that memory is planned for, in place of an estimate
  output: null # a TSV file, with a row for each replicate and recorded generation
  plot: null # a PNG file of those rows
  vcf: null # the sample
  statistics: null # a JSON file with the sample's spectrum, diversity and Fst
steps:
  - op: genetics.simulate
    demography: ${model}
    burn_in: ${burn_in}
    length_bp: ${length_bp}
    start_bp: ${start_bp}
    genetic_map: ${genetic_map}
    recombination_rate: ${recombination_rate}
    mutation_rate: ${mutation_rate}
    mutation_classes: ${mutation_classes}
    replicates: ${replicates}
    random_seed: ${random_seed}
    expected_sites: ${expected_sites}
    record_every: ${record_every}
    sample_size: ${sample_size}

  - {op: genetics.write_records, inputs: {records: simulate.series}, path: "${output}"}
  - op: genetics.plot_series
    when: ${plot}
    inputs: {series: simulate.series}
    path: ${plot}
    statistics: [individuals, segregating_sites, pi, mean_fitness]
  - op: genetics.write_vcf
    when: ${vcf}
    inputs: &sample {haplotypes: simulate.haplotypes, sites: simulate.sites}
    path: ${vcf}
  - {op: genetics.statistics, when: "${statistics}", inputs: *sample, path: "${statistics}"}
