// The left operand of the tensor-core back projector: interpolation weights, made in registers.
#pragma once

#include <kiln/device/tensor_core.cuh>

namespace tomo {

/// Positions are bins in fixed point, below 64.
constexpr int fraction_bits = 26;

/// One pixel's weights in two projections. Every register holds both, so one instruction serves the two.
///
/// A pixel lies between an even and an odd bin of its window. A product takes one such pair of bins, so the
/// pixel's entry for it is either its weight or zero: a comparison and a multiplication, which run on
/// different units.
class PixelWeights {
 public:
  /// Pairs are compared as halves, among which 0 equals -0, so positions count from one pair before the
  /// window.
  static constexpr uint32_t origin = 2u << fraction_bits;
  /// The weights take 10 bits of a position's fraction, and their remainders 8 more. Adding this rounds it.
  __device__ static constexpr uint32_t rounding(bool with_remainders) {
    return with_remainders ? 1 << 7 : 1 << 15;
  }

  __device__ PixelWeights(uint32_t first, uint32_t second) {
    using kiln::Half2;
    const uint32_t both = __byte_perm(first, second, 0x7632);
    odd_pair_ = Half2::from_bits(both & twice(0xf800));
    even_pair_ = Half2::from_bits((both + twice(0x0400)) & twice(0xf800));
    // Up to 11 bits, read as a half, count steps of 2^-24.
    from_odd_ = kiln::fma(Half2::from_bits(both & twice(0x07ff)), Half2::from_bits(twice(two_to_14)), -one());
    odd_weight_ = one() - kiln::abs(from_odd_);
    const Half2 rest = Half2::from_bits(__byte_perm(first, second, 0x5511) & twice(0x00ff));
    even_remainder_ = rest * Half2::from_bits(twice(sixty_four) | (from_odd_.bits & twice(0x8000)));
  }

  __device__ uint32_t even(int pair) const { return (kiln::abs(from_odd_) * is(even_pair_, pair)).bits; }
  __device__ uint32_t odd(int pair) const { return (odd_weight_ * is(odd_pair_, pair)).bits; }
  __device__ uint32_t even_remainder(int pair) const { return (even_remainder_ * is(even_pair_, pair)).bits; }
  __device__ uint32_t odd_remainder(int pair) const { return (-even_remainder_ * is(odd_pair_, pair)).bits; }

 private:
  static constexpr uint32_t two_to_14 = 0x7400;
  static constexpr uint32_t sixty_four = 0x5400;

  __device__ static constexpr uint32_t twice(uint32_t bits) { return bits * 0x10001u; }
  __device__ static kiln::Half2 one() { return kiln::Half2::from_bits(twice(0x3c00)); }
  __device__ static kiln::Half2 is(kiln::Half2 held, int pair) {
    return kiln::one_if_equal(held, kiln::Half2::from_bits(twice((pair + 1) << 11)));
  }

  kiln::Half2 even_pair_;
  kiln::Half2 odd_pair_;
  kiln::Half2 from_odd_;  // The distance from the odd bin, which is also the even bin's weight.
  kiln::Half2 odd_weight_;
  kiln::Half2 even_remainder_;
};

}  // namespace tomo
