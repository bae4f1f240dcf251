summary: Measure diversity, the site frequency spectrum, linkage disequilibrium and differentiation.
description: >
  Each record counts with its own sample size and all of its alleles. The spectrum, Tajima's D and LD use the complete
  biallelic SNPs. The step reports `segregating_sites`, `pi`, `theta_w` and `tajima_d` of those.
inputs:
  haplotypes: {dtype: uint32, rank: 3, summary: From a simulation or a VCF file.}
  sites: {dtype: int64, rank: 2, summary: From the same step.}
outputs:
  spectrum: {dtype: int64, memory: host, summary: "Entry k counts the SNPs with k ALT alleles, from 0 to all haplotypes."}
params:
  path: {type: output_path, optional: true, summary: A JSON file for all results.}
  spectrum_plot_path: {type: output_path, optional: true, endings: [.png], summary: A plot of the folded spectrum.}
  ld_plot_path: {type: output_path, optional: true, endings: [.png], summary: A plot of the decay of LD.}
  ld_distance: {type: int64, default: 0, min: 0, max: 1.0e+12, unit: bp, summary: Measure the decay of LD up to this distance; 0 for not at all.}
  ld_bins: {type: int32, default: 20, min: 1, max: 10000, summary: Classes of distance of equal width.}
  ld_min_frequency: {type: float64, default: 0.05, min: 0, max: 0.5, summary: The least frequency of a minor allele in the decay of LD.}
jobs: [by_site, count_alleles, linkage]
