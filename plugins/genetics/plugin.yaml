name: genetics
version: 0.1.0
summary: Forward simulation of populations, their statistics, and samplers that fit models to data.
library: libkiln_genetics.so
ops:
  simulate: ops/simulate.yaml
  random_founders: ops/random_founders.yaml
  write_records: ops/write_records.yaml
  plot_series: ops/plot_series.yaml
  read_vcf: ops/read_vcf.yaml
  write_vcf: ops/write_vcf.yaml
  statistics: ops/statistics.yaml
  resolve_demes: ops/resolve_demes.yaml
  map_lookup: ops/map_lookup.yaml
jobs:
  by_site: jobs/by_site.yaml
  count_alleles: jobs/count_alleles.yaml
  linkage: jobs/linkage.yaml
  breed: jobs/breed.yaml
  upkeep: jobs/upkeep.yaml
  random_founders: jobs/random_founders.yaml
