# Cycles of truncation selection on a trait, starting from real or random founders.
#
#   kiln run genetics_breeding --set output=gain.tsv --set plot=gain.png --set replicates=20
#   kiln run genetics_breeding --set founders=lines.vcf.gz --set genetic_map=map.txt --set effects=effects.tsv \
#     --set output=gain.tsv --set vcf=last.vcf.gz
#
# In each cycle the best `kept_fraction` of the phenotypes mate at random. `genetic_mean` is the gain over the founders.
# docs/genetics.md has the model and the formats.
version: 1
summary: Recurrent selection from founders, with the gain of each cycle.
vars:
  founders: null # a phased VCF; without it, 100 random founders with 10 chromosomes of 1000 markers
  site_table: null # or the random founders' markers: a table with the columns `chromosome`, and `cM`, `position` or both
  genetic_map: null # HapMap or PLINK; it takes the place of the rate
  recombination_rate: 1e-8 # per base and gamete
  effects: null # a table of the ALT alleles' effects; without it, each is drawn from a normal distribution
  effects_column: effect
  heritability: 0.5 # among the founders
  individuals: 1000 # offspring in each cycle
  kept_fraction: 0.1
  cycles: 10
  replicates: 1
  random_seed: 0
  output: null # a TSV file, with a row for each replicate and cycle
  plot: null # a PNG file
  vcf: null # the first replicate's last cycle,
  sample_size: 100 # or this many of it
steps:
  - {id: real, op: genetics.read_vcf, when: "${founders}", path: "${founders}", as_founders: true}
  - id: random
    op: genetics.random_founders
    unless: ${founders}
    individuals: 100
    chromosomes: 10
    site_table: ${site_table}
    random_seed: ${random_seed}

  - op: genetics.simulate
    inputs: {haplotypes: [real.haplotypes, random.haplotypes], sites: [real.sites, random.sites]}
    individuals: ${individuals}
    generations: ${cycles}
    genetic_map: ${genetic_map}
    recombination_rate: ${recombination_rate}
    effects: ${effects}
    effects_column: ${effects_column}
    founder_classes: [{effect_sd: 0.02}] # not used with a table
    heritability: ${heritability}
    selection: truncation
    kept_fraction: ${kept_fraction}
    replicates: ${replicates}
    random_seed: ${random_seed}
    record_every: 1
    sample_size: ${sample_size}

  - {op: genetics.write_records, inputs: {records: simulate.series}, path: "${output}"}
  - op: genetics.plot_series
    when: ${plot}
    inputs: {series: simulate.series}
    path: ${plot}
    statistics: [genetic_mean, genetic_variance, segregating_sites]
  - op: genetics.write_vcf
    when: ${vcf}
    inputs: {haplotypes: simulate.haplotypes, sites: simulate.sites}
    path: ${vcf}
