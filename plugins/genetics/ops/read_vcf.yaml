summary: Read the genotypes of a VCF file as bit-packed haplotypes.
description: >
  Missing calls stay missing, and each ALT allele gets a column of its own. INFO, FILTER and the lines of the header
  are not needed. The step reports its counts of records and genotypes, with `skipped_records` and `skipped_by_reason`.
outputs:
  haplotypes: {dtype: uint32, summary: "(plane, haplotype, word), with 32 columns in a word."}
  sites: {dtype: int64, summary: "The chromosome, position and allele of each column."}
params:
  path: {type: input_path, summary: "A plain, gzipped or BGZF file."}
  populations:
    type: input_path
    optional: true
    summary: A table of samples and their populations. Without it, all are one population.
  as_founders:
    type: bool
    default: false
    summary: Keep only complete records with two alleles, and refuse heterozygotes without phase.
