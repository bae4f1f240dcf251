// Copies square images about their middles. A larger one repeats the edge of a smaller, and pixels beyond a
// radius, the slice's factor, become zero.
#include "sweep.cuh"

using namespace tomo;

extern "C" __global__ void __launch_bounds__(block)
    place(Sweep sweep, Field from, int from_side, const float* factors, Field to) {
  const Plane image(from);
  const int offset = (from_side - sweep.columns) / 2;
  const float middle = 0.5f * (sweep.columns - 1);
  const float radius = factors[blockIdx.x];
  assign(sweep, Plane(to), [&](int y, int x) {
    const float value = image(min(max(y + offset, 0), from_side - 1), min(max(x + offset, 0), from_side - 1));
    const bool is_inside = (x - middle) * (x - middle) + (y - middle) * (y - middle) <= radius * radius;
    return is_inside && usable(value) ? value : 0.0f;
  });
}
