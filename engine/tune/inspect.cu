// Poisons and compares arrays where they lie. Each block takes one run of elements.
#include <kiln/device/half.cuh>

namespace {

template <class Integer, class Unsigned>
struct IntegerFormat {
  using Bits = Unsigned;
  static constexpr Bits flipped = static_cast<Bits>(0xa5a5a5a5a5a5a5a5ULL);
  __device__ static double number(Bits bits) { return static_cast<double>(static_cast<Integer>(bits)); }
  __device__ static Bits poison(Bits expected) { return expected ^ flipped; }
};

__device__ double decode(uint16_t bits) { return static_cast<float>(kiln::Half::from_bits(bits)); }
__device__ double decode(uint32_t bits) { return __builtin_bit_cast(float, bits); }
__device__ double decode(uint64_t bits) { return __builtin_bit_cast(double, bits); }

template <class Unsigned>
struct FloatFormat {
  using Bits = Unsigned;
  __device__ static double number(Bits bits) { return decode(bits); }
  /// NaN, unless that is the right answer.
  __device__ static Bits poison(Bits expected) {
    const double value = number(expected);
    return value != value ? Bits(0) : static_cast<Bits>(~0ULL);
  }
};

template <class Action>
__device__ void with_format(int bytes, bool is_float, bool is_signed, Action action) {
  if (is_float && bytes == 2) return action(FloatFormat<uint16_t>{});
  if (is_float && bytes == 4) return action(FloatFormat<uint32_t>{});
  if (is_float) return action(FloatFormat<uint64_t>{});
  if (is_signed && bytes == 1) return action(IntegerFormat<int8_t, uint8_t>{});
  if (is_signed && bytes == 2) return action(IntegerFormat<int16_t, uint16_t>{});
  if (is_signed && bytes == 4) return action(IntegerFormat<int32_t, uint32_t>{});
  if (is_signed) return action(IntegerFormat<int64_t, uint64_t>{});
  if (bytes == 1) return action(IntegerFormat<uint8_t, uint8_t>{});
  if (bytes == 2) return action(IntegerFormat<uint16_t, uint16_t>{});
  if (bytes == 4) return action(IntegerFormat<uint32_t, uint32_t>{});
  action(IntegerFormat<uint64_t, uint64_t>{});
}

/// The elements that this thread takes are from `first`, in steps of the block's size, up to `end`.
struct Share {
  long long first, end;
};

__device__ Share own_share(long long count) {
  const long long run = ((count + gridDim.x - 1) / gridDim.x + 31) / 32 * 32;
  return {blockIdx.x * run + threadIdx.x, min(count, (blockIdx.x + 1) * run)};
}

struct Poisoner {
  void* actual;
  const void* expected;
  Share share;

  template <class Format>
  __device__ void operator()(Format) const {
    using Bits = typename Format::Bits;
    for (long long i = share.first; i < share.end; i += blockDim.x)
      static_cast<Bits*>(actual)[i] = Format::poison(static_cast<const Bits*>(expected)[i]);
  }
};

/// The layout of `Comparison` in comparison.hpp.
struct Comparison {
  double squared_error, squared_norm, worst_error, peak;
  long long different, invalid;
};

struct Comparer {
  const void* actual;
  const void* expected;
  Share share;
  Comparison* result;

  template <class Format>
  __device__ void operator()(Format) const {
    using Bits = typename Format::Bits;
    Comparison sums{};
    for (long long i = share.first; i < share.end; i += blockDim.x) {
      const Bits got = static_cast<const Bits*>(actual)[i];
      const Bits wanted = static_cast<const Bits*>(expected)[i];
      const double a = Format::number(got);
      const double b = Format::number(wanted);
      const double size = fabs(b);
      if (size <= DBL_MAX) {
        sums.squared_norm += b * b;
        sums.peak = size > sums.peak ? size : sums.peak;
      }
      if (got == wanted || (a != a && b != b)) continue;
      ++sums.different;
      const double error = fabs(a - b);
      if (error <= DBL_MAX && got != Format::poison(wanted)) {
        sums.squared_error += error * error;
        sums.worst_error = error > sums.worst_error ? error : sums.worst_error;
      } else {
        ++sums.invalid;
      }
    }
    *result = sums;
  }
};

}  // namespace

/// Gives each element a value that cannot pass for the expected one.
extern "C" __global__ void poison(void* actual, const void* expected, long long count, int bytes,
                                  bool is_float, bool is_signed) {
  with_format(bytes, is_float, is_signed, Poisoner{actual, expected, own_share(count)});
}

/// Leaves one `Comparison` for each thread.
extern "C" __global__ void compare(const void* actual, const void* expected, long long count, int bytes,
                                   bool is_float, bool is_signed, void* results) {
  Comparison* result = static_cast<Comparison*>(results) + blockIdx.x * blockDim.x + threadIdx.x;
  with_format(bytes, is_float, is_signed, Comparer{actual, expected, own_share(count), result});
}
