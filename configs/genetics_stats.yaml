# Diversity, the site frequency spectrum, linkage disequilibrium and Fst of a VCF file:
#
#   kiln run genetics_stats --set input=cohort.vcf.gz --set output=stats.json
#
# The file is taken as it comes: phase is not needed, a missing call lowers its site's sample size, and a record may
# have any number of alleles. docs/genetics.md defines each result.
version: 1
summary: Population-genetic statistics of a VCF file.
vars:
  input: null # plain, gzipped or BGZF
  output: stats.json
  populations: null # a table of samples and populations; adds each one's statistics, and Fst for each pair
  ld_distance: 0 # in bases; above 0, adds the decay of LD up to this distance
  ld_bins: 20
  ld_min_frequency: 0.05
  spectrum_plot: null # a PNG file
  ld_plot: null # a PNG file; needs ld_distance
steps:
  - id: read
    op: genetics.read_vcf
    path: ${input}
    populations: ${populations}

  # Haplotypes travel with a table of their sites. A simulation has the same two outputs, and can take the reader's place.
  - id: statistics
    op: genetics.statistics
    inputs: {haplotypes: read.haplotypes, sites: read.sites}
    path: ${output}
    ld_distance: ${ld_distance}
    ld_bins: ${ld_bins}
    ld_min_frequency: ${ld_min_frequency}
    spectrum_plot_path: ${spectrum_plot}
    ld_plot_path: ${ld_plot}
