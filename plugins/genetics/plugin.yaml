name: genetics
version: 0.1.0
summary: Forward simulation of populations, their statistics, and samplers that fit models to data.
library: libkiln_genetics.so
ops:
  resolve_demes: ops/resolve_demes.yaml
  map_lookup: ops/map_lookup.yaml
