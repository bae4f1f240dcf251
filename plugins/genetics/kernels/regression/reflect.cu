#include "team.cuh"

using Row = Team<LANES>;

/// Makes the product of the reflections that tridiagonalize.cu left in `matrix`: a team takes one axis
/// through all of them, and stores the result as a column of `vectors`. `work` has a row for each team.
extern "C" __global__ void __launch_bounds__(BLOCK)
    reflect(const double* __restrict__ matrix, double* __restrict__ work, double* vectors, int size,
            long long stride) {
  const int axis = static_cast<int>((blockIdx.x * BLOCK + threadIdx.x) / LANES);
  if (axis >= size) return;
  double* x = work + axis * stride;
  for (int j = Row::lane(); j < size; j += LANES) x[j] = j == axis;
  for (int first = 1; first < size; ++first) {
    const double* v = matrix + (first - 1) * stride;
    Row::sync();
    const double along = Row::dot(x + first, v + first, size - first);
    for (int j = first + Row::lane(); j < size; j += LANES) x[j] -= along * v[j];
  }
  Row::sync();
  for (int j = Row::lane(); j < size; j += LANES) vectors[j * stride + axis] = x[j];
}
