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
jobs: [metropolis]
include: [shared/chains.yaml]
