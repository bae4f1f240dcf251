#include "records.cuh"

/// Independent Poisson counts are a Poisson total and a multinomial shape, which makes these two parameters
/// independent: the logarithm of the expected total, and asinh(gamma). `data` holds the observed total, then
/// the shape's log-likelihood at each point of the grid.
__device__ double log_likelihood(const double* parameters, const double* data, long long /*size*/) {
  using Grid = genetics::SelectionGrid;
  const double place = (parameters[1] + Grid::limit) / Grid::step;
  const int cell = min(static_cast<int>(place), Grid::points - 4);
  const double* near = data + 1 + cell;
  const double t = place - cell;
  // The cubic through the two points on either side.
  const double shape = t * (t - 1) * ((t + 1) * near[3] - (t - 2) * near[0]) / 6 +
                       (t + 1) * (t - 2) * ((t - 1) * near[1] - t * near[2]) / 2;
  return data[0] * parameters[0] - exp(parameters[0]) + shape;
}

#include "chains.cuh"
