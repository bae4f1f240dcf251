summary: Sample a posterior with many Metropolis chains, from a log-likelihood that the pipeline supplies.
description: >
  The file `model` defines `__device__ double log_likelihood(const double* parameters, const double* data, long long
  size)`, with any prior added. The step reports each parameter's `mean`, `sd`, quantiles, `r_hat` and `ess`, and the
  `acceptance` of the chains. It warns if they have not converged.
inputs:
  data: {dtype: float64, optional: true, summary: Any array; the function gets its elements in C order.}
outputs:
  trace: {dtype: float64, summary: "(draw, chain, parameter)."}
params:
  model: {type: input_path, summary: CUDA C++ source.}
  parameters:
    type: any
    summary: >-
      A list of up to 32 {name, start, step, min, max}. Chains start within about a `step` (1) of `start` (0), and
      stay between `min` and `max` (unbounded).
  chains: {type: int32, default: 64, min: 1, max: 10000000, summary: Independent chains; a GPU runs thousands in the time of one.}
  iterations: {type: int32, default: 4000, min: 1, summary: "Of each chain, with its burn-in."}
  burn_in: {type: int32, optional: true, min: 0, summary: Iterations that tune the proposal and are not kept; by default half.}
  thin: {type: int32, default: 1, min: 1, summary: Keep one iteration in this many.}
  random_seed: {type: int64, default: 0, summary: Chooses every draw.}
  path: {type: output_path, optional: true, summary: "A table with a row for each parameter: mean, sd, quantiles, R-hat and ESS."}
  trace_table: {type: output_path, optional: true, summary: A table of all draws that were kept.}
  plot: {type: output_path, optional: true, summary: A PNG file for the traces of the first chains.}
jobs: [metropolis]
