// Total variation's dual step: each pixel's vector follows the image's gradient, and stays in the unit disc.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    tv_dual(Sweep sweep, Field estimate, Field dual_x, Field dual_y, const float* factors) {
  const Plane image(estimate);
  const Plane across(dual_x);
  const Plane down(dual_y);
  const float rate = factors[blockIdx.x];
  const int last = sweep.columns - 1;
  const auto moved = [&](int y, int x) {
    return make_float2(across(y, x) + rate * (image(y, min(x + 1, last)) - image(y, x)),
                       down(y, x) + rate * (image(min(y + 1, last), x) - image(y, x)));
  };
  visit(sweep, moved, [&](int y, int x, float2 vector) {
    const float shrink = rsqrtf(kiln::larger(vector.x * vector.x + vector.y * vector.y, 1.0f));
    across(y, x) = vector.x * shrink;
    down(y, x) = vector.y * shrink;
  });
}
