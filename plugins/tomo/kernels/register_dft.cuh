// Short DFTs of values that one thread holds. Every index is a constant once the loops are unrolled, so the
// arrays are registers and reordering them costs nothing.
#pragma once

namespace tomo {

/// The sign of the exponent.
enum Direction { forward = -1, inverse = 1 };

__device__ __forceinline__ float2 times(float2 a, float2 b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__device__ __forceinline__ float2 conjugate(float2 a) { return make_float2(a.x, -a.y); }

/// The cosine of `steps` 32nds of a turn, from -8 to 16.
__device__ __forceinline__ double cosine_of_32nds(int steps) {
  constexpr double quadrant[] = {1.0,
                                 0.9807852804032304,
                                 0.9238795325112867,
                                 0.8314696123025452,
                                 0.7071067811865476,
                                 0.5555702330196022,
                                 0.3826834323650898,
                                 0.1950903220161283,
                                 0.0};
  return steps > 8 ? -quadrant[16 - steps] : quadrant[steps < 0 ? -steps : steps];
}

/// a + w b and a - w b, where w is `steps` 32nds of a turn. With the cosine factored out of w, they take six
/// multiply-adds.
template <Direction Sign>
__device__ __forceinline__ void butterfly(float2 a, float2 b, int steps, float2& sum, float2& difference) {
  float scale = 1.0f;
  if (steps == 8) {
    b = Sign == inverse ? make_float2(-b.y, b.x) : make_float2(b.y, -b.x);
  } else if (steps != 0) {
    const double cosine = cosine_of_32nds(steps);
    const auto tangent = static_cast<float>(static_cast<int>(Sign) * cosine_of_32nds(8 - steps) / cosine);
    b = make_float2(b.x - tangent * b.y, b.y + tangent * b.x);
    scale = static_cast<float>(cosine);
  }
  sum = make_float2(fmaf(scale, b.x, a.x), fmaf(scale, b.y, a.y));
  difference = make_float2(fmaf(-scale, b.x, a.x), fmaf(-scale, b.y, a.y));
}

/// Transforms `Size` values in place, from natural order to natural order, without normalisation.
template <int Size, Direction Sign>
__device__ __forceinline__ void dft(float2* values) {
  static_assert(32 % Size == 0);
  if constexpr (Size > 1) {
    constexpr int half = Size / 2;
    float2 even[half];
    float2 odd[half];
#pragma unroll
    for (int k = 0; k < half; ++k) {
      even[k] = values[2 * k];
      odd[k] = values[2 * k + 1];
    }
    dft<half, Sign>(even);
    dft<half, Sign>(odd);
#pragma unroll
    for (int k = 0; k < half; ++k)
      butterfly<Sign>(even[k], odd[k], k * (32 / Size), values[k], values[k + half]);
  }
}

}  // namespace tomo
