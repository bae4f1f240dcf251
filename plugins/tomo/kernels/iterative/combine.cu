// out = weights * (first + factor * second), with a factor for each slice.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    combine(Sweep sweep, Field first, const float* factors, Field second, Field weights, Field out) {
  const Plane a(first);
  const Plane b(second);
  const Plane weight(weights);
  const float factor = factors[blockIdx.x];
  assign(sweep, Plane(out), [&](int line, int column) {
    return weight(line, column) * fmaf(factor, b(line, column), a(line, column));
  });
}
