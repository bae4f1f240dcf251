summary: Write haplotypes as a VCF file.
description: >
  Sites that came from a VCF keep their ID, REF and ALT. Simulated ones are sorted by position, with A as the ancestral
  and T as the derived allele. The step reports the number of `records`.
inputs:
  haplotypes: {dtype: uint32, rank: 3, summary: From a simulation or a VCF file.}
  sites: {dtype: int64, rank: 2, summary: From the same step.}
params:
  path: {type: output_path, summary: "A name that ends in .gz or .bgz gives BGZF, which bcftools can index."}
