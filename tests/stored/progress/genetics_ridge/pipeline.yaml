version: 1
steps:
  - {op: genetics.ridge, markers: markers.tsv, phenotypes: trait.tsv, trait: y, chains: 1, iterations: 4200, path: g.tsv}
