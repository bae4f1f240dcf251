summary: Make founders whose sites are independent of each other.
outputs:
  haplotypes: {dtype: uint32, rank: 3, summary: "Bits as (plane, haplotype, word)."}
  sites: {dtype: int64, rank: 2, summary: Each column's chromosome and position.}
params:
  individuals: {type: int32, min: 1, max: 100000000, summary: Their number.}
  frequency:
    type: float64
    default: 0.5
    min: 0
    max: 1
    choices: [neutral]
    summary: Of every allele, to the nearest copy; `neutral` gives a site i copies with a chance in proportion to 1/i.
  chromosomes: {type: int32, default: 1, min: 1, max: 1000000, summary: Their number.}
  length_bp: {type: int64, default: 100000000, min: 1, max: 1000000000000, summary: Of each chromosome.}
  sites_per_chromosome: {type: int32, default: 1000, min: 1, summary: They are evenly spaced.}
  site_table:
    type: input_path
    optional: true
    summary: >-
      A table that gives the sites instead, with a chromosome and a `position` or `cM` for each. A centimorgan
      becomes a million bases, to go with a recombination rate of 1e-8. With both columns, the table is also the
      simulation's map, unless that has a `genetic_map`.
  random_seed: {type: int64, default: 0, summary: Chooses the alleles.}
jobs: [random_founders]
