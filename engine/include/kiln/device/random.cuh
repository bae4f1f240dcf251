// Random draws that depend only on a seed and on what they are for. Every function here gives the same bits
// on every device; portable_math.cuh explains the `__dmul_rn`s.
#pragma once

#include <kiln/device/philox.cuh>
#include <kiln/device/portable_math.cuh>

namespace kiln {

/// A stream of 2^34 words. Making one costs nothing, so make it where it is needed and store no state.
class Random {
 public:
  /// Streams that differ in any argument are independent. `purpose` tells a program's uses of one seed apart,
  /// `item` is the global identity of what is drawn for (never a thread's index), and `round` counts
  /// generations or sweeps. With `purpose` 0, the words are those of cuRAND's
  /// `curand_init(seed, item, round * 2^34)` for Philox4x32-10.
  __device__ Random(uint64_t seed, uint32_t purpose, uint64_t item, uint32_t round = 0)
      : counter_(make_uint4(0, round, static_cast<uint32_t>(item), static_cast<uint32_t>(item >> 32))) {
    const uint64_t key = seed ^ (purpose * 0x9E3779B97F4A7C15ull);
    key_ = make_uint2(static_cast<uint32_t>(key), static_cast<uint32_t>(key >> 32));
  }

  /// The words from 4 `index` on, whatever has been drawn. Threads can share out one stream with it.
  __device__ uint4 block(uint32_t index) const {
    return philox(make_uint4(index, counter_.y, counter_.z, counter_.w), key_);
  }

  __device__ uint32_t bits() {
    if (left_ == 0) {
      words_ = philox(counter_, key_);
      ++counter_.x;
      left_ = 4;
    }
    --left_;
    // Shifting keeps the words in registers, where indexing would not.
    const uint32_t word = words_.x;
    words_ = make_uint4(words_.y, words_.z, words_.w, 0);
    return word;
  }

  __device__ uint64_t bits64() {
    const uint64_t low = bits();
    return low | static_cast<uint64_t>(bits()) << 32;
  }

  /// On [0, 1), in steps of 2^-53.
  __device__ double uniform() { return static_cast<double>(static_cast<int64_t>(bits64() >> 11)) * 0x1p-53; }

  /// On [0, 1), in steps of 2^-24.
  __device__ float uniform_float() { return static_cast<float>(static_cast<int>(bits() >> 8)) * 0x1p-24f; }

  /// On the unit square [0, 1) x [0, 1), not on the disc.
  __device__ float2 complex_uniform() {
    const float real = uniform_float();
    return make_float2(real, uniform_float());
  }

  /// Each of 0 to `bound` - 1 with exactly the same chance (Lemire 2019). `bound` is at least 1.
  __device__ uint32_t below(uint32_t bound) {
    for (;;) {
      const uint64_t product = static_cast<uint64_t>(bits()) * bound;
      const auto low = static_cast<uint32_t>(product);
      if (low >= bound || low >= -bound % bound) return static_cast<uint32_t>(product >> 32);
    }
  }

  __device__ uint64_t below64(uint64_t bound) {
    for (;;) {
      const uint64_t word = bits64();
      const uint64_t low = word * bound;
      if (low >= bound || low >= -bound % bound) return __umul64hi(word, bound);
    }
  }

  __device__ bool bernoulli(double probability) { return uniform() < probability; }

  /// With mean 1.
  __device__ double exponential() { return 0 - portable::log(1 - uniform()); }

  /// With mean 0 and variance 1, by Marsaglia's polar method.
  __device__ double normal() {
    for (;;) {
      const double x = fma(2.0, uniform(), -1.0);
      const double y = fma(2.0, uniform(), -1.0);
      const double square = fma(x, x, __dmul_rn(y, y));
      if (square < 1 && square > 0) return __dmul_rn(x, sqrt(-2 * portable::log(square) / square));
    }
  }

  /// With scale 1, so that `shape` is the mean (Marsaglia and Tsang 2000). NaN unless 0 < `shape` < infinity.
  __device__ double gamma(double shape) {
    if (!(shape > 0 && shape <= DBL_MAX)) return NAN;
    const double shrinkage = shape < 1 ? portable::exp(-exponential() / shape) : 1;
    const double base = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    const double spread = (1.0 / 3) / sqrt(base);
    for (;;) {
      const double z = normal();
      const double root = fma(spread, z, 1.0);
      if (root <= 0) continue;
      const double cube = __dmul_rn(__dmul_rn(root, root), root);
      if (exponential() >= fma(base, cube - 1 - portable::log(cube), __dmul_rn(-0.5 * z, z))) {
        return __dmul_rn(__dmul_rn(base, cube), shrinkage);
      }
    }
  }

  /// The count has no cap. -1 unless `rate` lies between 0 and 2^62.
  __device__ int64_t poisson(double rate) {
    if (!(rate >= 0 && rate <= 0x1p62)) return -1;
    return rate < 12 ? poisson_by_inversion(rate) : poisson_by_rejection(rate);
  }

  /// A normal variable given that it lies in [`lower`, `upper`]; either may be infinite (Robert 1995). Each
  /// proposal passes with a chance above 0.4, however far out the interval lies. NaN unless `mean` is
  /// finite, 0 < `sigma` < infinity and `lower` < `upper`.
  __device__ double truncated_normal(double mean, double sigma, double lower, double upper) {
    if (!(fabs(mean) <= DBL_MAX && sigma > 0 && sigma <= DBL_MAX && lower < upper)) return NAN;
    const double from = (lower - mean) / sigma;
    const double to = (upper - mean) / sigma;
    const double width = (upper - lower) / sigma;
    // A tail's draw is measured from its bound, where the mean would drown it in rounding.
    const bool is_tail = from >= 0 || to <= 0;
    const double step = is_tail ? tail_excess(fmax(from, -to), width) : central_normal(from, to);
    const double value = from >= 0 ? fma(sigma, step, lower)
                         : to <= 0 ? fma(-sigma, step, upper)
                                   : fma(sigma, step, mean);
    return fmin(fmax(value, lower), upper);
  }

 private:
  __device__ int64_t poisson_by_inversion(double rate) {
    double rest = uniform();
    if (rest < 1 - rate) return 0;  // Less than exp(-rate), and far cheaper.
    const double chance_of_none = portable::exp(-rate);
    for (;; rest = uniform()) {
      double chance = chance_of_none;
      // Rounding may leave a sliver of [0, 1) beyond the sum of all chances; a draw there is repeated.
      for (int count = 0; chance > 0; ++count) {
        if (rest < chance) return count;
        rest -= chance;
        chance = __dmul_rn(chance, rate) / (count + 1);
      }
    }
  }

  /// Hörmann's transformed rejection (1993), on the distance from the rate so that huge counts stay exact.
  __device__ int64_t poisson_by_rejection(double rate) {
    const double whole = floor(rate);
    const double slope = fma(2.53, sqrt(rate), 0.931);
    const double bend = fma(0.02483, slope, -0.059);
    for (;;) {
      const double centred = uniform() - 0.5;
      const double height = uniform();
      const double margin = 0.5 - fabs(centred);
      if (margin < 0.013 && height >= margin) continue;
      const double offset = floor(fma(2 * bend / margin + slope, centred, rate - whole + 0.43));
      if (offset < -whole || offset > 0x1p61) continue;
      const int64_t count = static_cast<int64_t>(whole) + static_cast<int64_t>(offset);
      if (margin >= 0.07 && height <= 0.9277 - 3.6224 / (slope - 2)) return count;
      const double hat = (1.1239 + 1.1328 / (slope - 3.4)) / (bend / __dmul_rn(margin, margin) + slope);
      if (__dmul_rn(height, hat) < poisson_chance(whole + offset, offset - (rate - whole), rate))
        return count;
    }
  }

  /// The chance of `count`, which is `rate` + `excess`, without the large terms that would cancel.
  __device__ static double poisson_chance(double count, double excess, double rate) {
    if (count < 16) {
      double chance = portable::exp(-rate);
      for (int factor = 1; factor <= count; ++factor) chance = __dmul_rn(chance, rate) / factor;
      return chance;
    }
    const double ratio = excess / (count + rate);
    const double deviance =
        fabs(ratio) < 0.17 ? fma(2 * count, portable::detail::atanh_excess(ratio), __dmul_rn(excess, ratio))
                           : fma(count, portable::log(count / rate), -excess);
    const double small = 1 / __dmul_rn(count, count);
    const double stirling =
        fma(fma(fma(-1.0 / 1680, small, 1.0 / 1260), small, -1.0 / 360), small, 1.0 / 12) / count;
    return portable::exp(-deviance - stirling) / sqrt(__dmul_rn(2 * M_PI, count));
  }

  /// A standard normal variable between `from` < 0 and `to` > 0.
  __device__ double central_normal(double from, double to) {
    const bool is_narrow = to - from < 2.5;
    for (;;) {
      const double z = is_narrow ? fma(uniform(), to - from, from) : normal();
      if (is_narrow ? 2 * exponential() >= __dmul_rn(z, z) : z >= from && z <= to) return z;
    }
  }

  /// By how much a standard normal variable exceeds `from` >= 0, given that it does so by at most `width`.
  __device__ double tail_excess(double from, double width) {
    const double rate = from < 0x1p500 ? 0.5 * (from + sqrt(fma(from, from, 4.0))) : from;
    const bool is_narrow = __dmul_rn(width, rate) < 1;
    for (;;) {
      const double excess = is_narrow ? __dmul_rn(uniform(), width) : exponential() / rate;
      const double miss = excess - 1 / rate;
      const double cost = is_narrow ? __dmul_rn(excess, fma(0.5, excess, from)) : __dmul_rn(0.5 * miss, miss);
      // Written so that the NaN of an interval too far out to standardise ends the loop.
      if (!(excess > width || exponential() < cost)) return excess;
    }
  }

  uint4 counter_;
  uint2 key_;
  uint4 words_ = {};
  int left_ = 0;
};

}  // namespace kiln
