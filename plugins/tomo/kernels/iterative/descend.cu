// SIRT's step: each pixel gains the mean of what its rays miss.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    descend(Sweep sweep, Field estimate, Field pulls, Field coverages, float least_coverage, Bounds bounds) {
  const Plane image(estimate);
  const Plane pull(pulls);
  const Plane coverage(coverages);
  assign(sweep, image, [&](int y, int x) {
    const float step = kiln::quick_reciprocal(kiln::larger(coverage(y, x), least_coverage));
    return clamp(image(y, x) + step * pull(y, x), bounds);
  });
}
