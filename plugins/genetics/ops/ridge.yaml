summary: Estimate genetic values from markers, by Bayesian ridge regression.
description: >
  The trait is an intercept, plus centred markers times effects with one normal prior, plus normal noise; for `probit`
  only its sign is seen. Lines without a phenotype are predicted, and a missing marker is its column's mean. The step
  reports the posterior of the variances and the intercept, with R-hat and effective sample sizes.
params:
  markers: {type: input_path, summary: A table with a row for each line and a column of numbers for each marker.}
  phenotypes: {type: input_path, summary: A table with a row for each line.}
  id_column: {type: string, default: id, summary: The column on which the tables are joined.}
  trait: {type: string, summary: The column of `phenotypes` to explain.}
  response: {type: string, default: gaussian, choices: [gaussian, probit], summary: "A measurement, or one of two classes."}
  iterations: {type: int32, default: 10000, min: 1, max: 1000000000, summary: "Sweeps of each chain, with its burn-in."}
  burn_in: {type: int32, optional: true, min: 0, summary: Sweeps that are not kept; by default a fifth.}
  chains: {type: int32, default: 4, min: 1, max: 65535, summary: Independent chains; a GPU runs dozens in the time of one.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  prior_degrees: {type: float64, default: 5, min: 0.001, summary: Each variance has the prior scale / chi-squared with these degrees of freedom.}
  marker_scale: {type: float64, default: 0.01, min: 1.0e-100, summary: That scale for the variance of the effects.}
  residual_scale: {type: float64, default: 3.5, min: 1.0e-100, summary: "That scale for the variance of the noise, which probit fixes at 1."}
  path: {type: output_path, summary: "A table of `id` and `g`, the posterior mean of each line's genetic value."}
  effects_path: {type: output_path, optional: true, summary: "A table of `marker` and `effect`."}
  summary_path: {type: output_path, optional: true, summary: A table of the variances and the intercept.}
  plot_path: {type: output_path, optional: true, endings: [.png], summary: A plot of their traces.}
jobs: [product, tridiagonalize, reflect, rotate, gibbs]
