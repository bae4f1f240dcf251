// Turns a measured sinogram into the data that a solver fits: repaired, continued into the margins, and given
// the projector's ripple.
#include "sweep.cuh"

using namespace tomo;

/// The length within a square of a ray that passes `offset` from its middle. `direction` holds the larger and
/// the smaller magnitude of the cosine and the sine.
__device__ inline float chord(float side, float2 direction, float offset) {
  const float fall = fmaxf(side * direction.y, 1.0f);  // No edge is sharper than a bin.
  return side / direction.x * __saturatef((0.5f * side * direction.x - fabsf(offset)) / fall + 0.5f);
}

extern "C" __global__ void __launch_bounds__(block)
    prepare(Sweep sweep, Field measured, Field lengths, Field out, const float2* directions,
            const double* centers, int side, int margin, bool adds_ripple) {
  const Plane sinogram(measured);
  const Plane length(lengths);
  const int width = sweep.columns - 2 * margin;
  const auto center = static_cast<float>(centers[blockIdx.x]);
  assign(sweep, Plane(out), [&](int line, int column) {
    const int nearest = min(max(column - margin, 0), width - 1);
    // A round object's rim falls as a square root.
    const float fade = sqrtf(1 - abs(column - margin - nearest) / (margin + 0.5f));
    const float ripple = (length(line, column) + 1) / (chord(side, directions[line], column - center) + 1);
    return repaired(sinogram.line(line), nearest, width) * fade * (adds_ripple ? ripple : 1.0f);
  });
}
