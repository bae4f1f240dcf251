// From counts to transmission and attenuation, for every kernel that corrects by the flat field.
#pragma once

#include "samples.cuh"

namespace tomo {

constexpr float least_transmission = 1e-6f;

__device__ inline float unchecked_transmission(float sample, float offset, float gain) {
  return (sample - offset) * gain;
}

/// A gain of zero marks a dead pixel.
template <class Sample>
__device__ inline float transmission(Sample sample, float offset, float gain) {
  const float value = static_cast<float>(sample);
  return gain > 0.0f && usable(value) ? unchecked_transmission(value, offset, gain) : unusable;
}

/// -ln(t) within two ulps, for a finite `t` that is raised to the floor first. That leaves none of the
/// special cases on which `logf` spends half its instructions.
__device__ inline float attenuation(float t) {
  // t = 2^e (1 + f), with 1 + f from sqrt(1/2) to sqrt(2). `exponent` is e in its place among the bits.
  constexpr int sqrt_half_bits = 0x3f3504f3;
  const int bits = __float_as_int(t > least_transmission ? t : least_transmission);
  const int exponent = (bits - sqrt_half_bits) & ~0x7fffff;
  const float f = __int_as_float(bits - exponent) - 1.0f;
  // A minimax fit of (f - ln(1 + f)) / f^2, from the highest power down.
  constexpr float fit[] = {-0.0873663127f, 0.143095836f, -0.149182782f, 0.165702686f,
                           -0.199620232f,  0.250017613f, -0.333339512f, 0.499999911f};
  float sum = fit[0];
#pragma unroll
  for (int i = 1; i < 8; ++i) sum = sum * f + fit[i];
  return sum * f * f - f - static_cast<float>(exponent) * static_cast<float>(0.6931471805599453 / (1 << 23));
}

/// One detector row of one projection, with the offsets and gains of its pixels.
template <class Sample>
struct CountRow {
  const Sample* samples;
  const float* offsets;
  const float* gains;
  int columns;

  __device__ float operator()(int column) const {
    return transmission(samples[column], offsets[column], gains[column]);
  }
  /// The transmission of a column that has no usable one.
  __device__ float stand_in(int column) const { return from_neighbours(*this, column, columns, 1.0f); }
  /// Dead pixels are counted once, with the flats, and not again in each projection.
  __device__ bool is_alive(int column) const { return gains[column] > 0.0f; }
};

}  // namespace tomo
