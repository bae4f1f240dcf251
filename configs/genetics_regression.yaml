# Genomic prediction by Bayesian ridge regression:
#
#   kiln run genetics_regression --set markers=markers.tsv.gz --set phenotypes=trials.tsv --set trait=yield
#
# Both tables have a row for each line, and are joined on their column `id`. The result has the columns `id` and `g`,
# the posterior mean of the genetic value, for every line with markers; one without a phenotype is predicted.
# docs/genetics.md has the model.
version: 1
summary: Genetic values from markers, for a measured or a binary trait.
vars:
  markers: null # a column of numbers, such as 0, 1 and 2, for each marker
  phenotypes: null
  trait: null # the column of `phenotypes` to explain
  id_column: id
  response: gaussian # or probit, for a trait of two classes
  iterations: 10000 # sweeps of each chain
  burn_in: null # by default a fifth of them
  chains: 4
  random_seed: 0
  # Each variance has the prior scale / chi-squared(5). These scales suit a trait with a variance near 1.
  marker_scale: 0.01
  residual_scale: 3.5
  output: genetic_values.tsv
  marker_effects: null # a table to write, of the markers' effects
  summary: null # a table of the variances and the intercept, with R-hat and effective sample sizes
  plot: null # a PNG file of their traces
steps:
  - id: ridge
    op: genetics.ridge
    markers: ${markers}
    phenotypes: ${phenotypes}
    trait: ${trait}
    id_column: ${id_column}
    response: ${response}
    iterations: ${iterations}
    burn_in: ${burn_in}
    chains: ${chains}
    random_seed: ${random_seed}
    marker_scale: ${marker_scale}
    residual_scale: ${residual_scale}
    path: ${output}
    effects_path: ${marker_effects}
    summary_path: ${summary}
    plot_path: ${plot}
