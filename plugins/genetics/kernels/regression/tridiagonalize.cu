// Householder's reduction of a symmetric matrix, a team to a row. Step k reflects the rows and columns after
// k with I - v v', where |v|^2 is 2 or 0, and keeps v in row k, to the right of the diagonal.
#include "team.cuh"

using Row = Team<LANES>;

/// Turns `x` into the v that reflects it onto its first axis, and returns what is left of it there.
__device__ double make_reflector(double* x, int count) {
  Row::sync();
  const double head = x[0];
  const double norm = sqrt(Row::dot(x, x, count));
  const double image = head > 0 ? -norm : norm;
  const double scale = norm > 1e-140 ? 1 / sqrt(norm * (norm + fabs(head))) : 0;
  Row::sync();
  for (int j = Row::lane(); j < count; j += LANES) x[j] = scale * (j == 0 ? head - image : x[j]);
  return image;
}

/// A step is two launches: one for `products`, the matrix times v, and one that `updates` the matrix and
/// makes the next v. The step -1 is only the latter's second part. `bands` gets the diagonal, then the
/// entries beside it.
extern "C" __global__ void __launch_bounds__(BLOCK)
    tridiagonalize(double* matrix, double* products, double* bands, int size, long long stride, int step,
                   bool updates) {
  const int first = step + 1;
  const int count = size - first;
  const int i = static_cast<int>((blockIdx.x * BLOCK + threadIdx.x) / LANES);
  if (i >= count) return;
  double* __restrict__ row = matrix + (first + i) * stride + first;
  if (step >= 0) {
    const double* v = matrix + step * stride + first;
    if (!updates) {
      const double product = Row::dot(row, v, count);
      if (Row::lane() == 0) products[i] = product;
      return;
    }
    const double own = v[i];
    const double rest = products[i] - Row::dot(products, v, count) * own;
    for (int j = Row::lane(); j < count; j += LANES) row[j] -= own * products[j] + rest * v[j];
  }
  if (i > 0) return;
  const double beside = count > 1 ? make_reflector(row + 1, count - 1) : 0;
  if (Row::lane() > 0) return;
  bands[first] = row[0];
  bands[size + first] = beside;
}
