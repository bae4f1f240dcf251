// Total variation's primal step: each pixel follows the force of both duals, extrapolated from the last one.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    tv_step(Sweep sweep, Field estimate, Field pulls, Field dual_x, Field dual_y, Field forces,
            Field coverages, const float* factors, float added_coverage, float step, Bounds bounds) {
  const Plane image(estimate);
  const Plane pull(pulls);
  const Plane across(dual_x);
  const Plane down(dual_y);
  const Plane last_force(forces);
  const Plane coverage(coverages);
  const float strength = factors[blockIdx.x];
  const auto advance = [&](int y, int x) {
    const float divergence =
        across(y, x) - (x > 0 ? across(y, x - 1) : 0.0f) + down(y, x) - (y > 0 ? down(y - 1, x) : 0.0f);
    const float force = pull(y, x) + strength * divergence;
    const float reach = step * kiln::quick_reciprocal(coverage(y, x) + added_coverage);
    return make_float2(clamp(image(y, x) + reach * (2 * force - last_force(y, x)), bounds), force);
  };
  float peak = 0;
  visit(sweep, advance, [&](int y, int x, float2 next) {
    image(y, x) = next.x;
    last_force(y, x) = next.y;
    peak = kiln::larger(peak, fabsf(next.x));
  });
  leave_peak(sweep, peak);
}
