// The left operand of the tensor-core back projector: interpolation weights, made in registers.
#pragma once

#include <kiln/device/tensor_core.cuh>

#include "common.cuh"

namespace tomo {

/// One pixel's weights in two projections, each register holding both.
///
/// A pixel lies between an even and an odd bin of its window. A product takes one such pair of bins, so the
/// pixel's entry for it is either its weight or zero: a comparison and a mask, however many pairs the window
/// has.
class PixelWeights {
 public:
  PixelWeights() = default;

  /// Positions count pairs of bins from the window's start. With `remainder`, the weights are what rounding
  /// them to halves leaves over.
  __device__ PixelWeights(float first_position, float second_position, bool remainder) {
    const Neighbours first(first_position);
    const Neighbours second(second_position);
    even_pair_ = __byte_perm(first.even_pair, second.even_pair, 0x5410);
    odd_pair_ = __byte_perm(first.odd_pair, second.odd_pair, 0x5410);
    even_weight_ = to_halves(1.0f - 2.0f * first.distance, 1.0f - 2.0f * second.distance, remainder);
    odd_weight_ = to_halves(2.0f * first.distance, 2.0f * second.distance, remainder);
  }

  __device__ uint32_t even_bin(int pair) const {
    return even_weight_ & kiln::equal_halves(even_pair_, code(pair));
  }
  __device__ uint32_t odd_bin(int pair) const {
    return odd_weight_ & kiln::equal_halves(odd_pair_, code(pair));
  }

 private:
  // Pairs are compared as halves; counting them from this pattern keeps clear of subnormal numbers.
  static constexpr int code_of_zero = 0x4000;

  struct Neighbours {
    uint32_t even_pair;  // In the low 16 bits.
    uint32_t odd_pair;
    float distance;  // From the even bin, in pairs.

    __device__ explicit Neighbours(float position) {
      constexpr float bias = rounding_bias + code_of_zero;
      const float nearest = __fadd_rn(position, bias);
      even_pair = __float_as_uint(nearest);
      odd_pair = __float_as_uint(__fadd_rd(position, bias));
      distance = fabsf(position - (nearest - bias));
    }
  };

  __device__ static uint32_t code(int pair) { return (code_of_zero + pair) * 0x10001u; }

  __device__ static uint32_t to_halves(float first, float second, bool remainder) {
    const kiln::Half2 rounded(first, second);
    if (!remainder) return rounded.bits;
    return kiln::Half2(first - rounded.to_float2().x, second - rounded.to_float2().y).bits;
  }

  uint32_t even_pair_;
  uint32_t odd_pair_;
  uint32_t even_weight_;
  uint32_t odd_weight_;
};

}  // namespace tomo
