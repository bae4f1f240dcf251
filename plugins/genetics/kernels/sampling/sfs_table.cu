#include "records.cuh"

/// The expected number of sites with i derived copies among n, for theta = 1, gamma = 2Ns and h = 1/2:
/// n / (i (n - i)) times the mean of (1 - exp(-gamma y)) / (1 - exp(-gamma)) over y ~ Beta(n - i, i).
/// Kummer's series turns that mean into one over a Poisson count k >= 1 with the rate |gamma|, whose terms
/// are all positive.
__device__ double expected_sites(double gamma, double i, double n) {
  const double rate = fabs(gamma);
  const double start = gamma > 0 ? i : n - i;
  double weight = rate == 0 ? 1 : rate / expm1(rate);
  double moment = 1;  // The k-th of Beta(start, n - start).
  double mean = 0;
  for (double k = 1; k < rate || weight > 1e-17; ++k) {
    moment *= (start + k - 1) / (n + k - 1);
    mean += weight * (gamma > 0 ? 1 - moment : moment);
    weight *= rate / (k + 1);
  }
  return n / (i * (n - i)) * mean;
}

/// `table` is (point of the grid, copies from 1 to `haplotypes` - 1).
extern "C" __global__ void __launch_bounds__(BLOCK)
    sfs_table(double* table, long long haplotypes, long long count) {
  using Grid = genetics::SelectionGrid;
  const long long index = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (index >= count) return;
  const double gamma = sinh(static_cast<double>(index / (haplotypes - 1) - Grid::points / 2) * Grid::step);
  table[index] = expected_sites(gamma, static_cast<double>(1 + index % (haplotypes - 1)),
                                static_cast<double>(haplotypes));
}
