# Fits theta = 4N mu L and the strength of selection, gamma = 2Ns, to a site frequency spectrum:
#
#   kiln run genetics_fit_sfs --set input=cohort.vcf.gz --set output=fit.tsv
#   kiln run genetics_fit_sfs --set spectrum=counts.txt --set folded=false --set plot=trace.png
#
# The model has a constant size and independent sites. Linkage makes the intervals too narrow, and growth passes for
# selection, so read the result as a description of the spectrum. docs/genetics.md has the model and the priors.
version: 1
summary: Fit theta and selection to a site frequency spectrum, with many Metropolis chains.
vars:
  input: null # a VCF file, whose complete biallelic SNPs are counted
  spectrum: null # or a text file with the numbers of sites that have 0, 1, ... n derived copies
  folded: true # false if ALT is the derived allele, as in a simulation; that tells far more about gamma
  output: fit.tsv # a row for each parameter: mean, sd, quantiles, R-hat and effective sample size
  chains: 64
  iterations: 4000 # the first half tunes the proposals
  random_seed: 0
  trace: null # a table of all draws
  plot: null # a PNG file
steps:
  - {id: read, op: genetics.read_vcf, path: "${input}", unless: "${spectrum}"}
  - {id: statistics, op: genetics.statistics, inputs: {sites: read.sites}, unless: "${spectrum}"}
  - id: fit
    op: genetics.fit_sfs
    inputs: {spectrum: statistics.spectrum}
    spectrum_table: ${spectrum}
    folded: ${folded}
    chains: ${chains}
    iterations: ${iterations}
    random_seed: ${random_seed}
    path: ${output}
    trace_path: ${trace}
    plot_path: ${plot}
