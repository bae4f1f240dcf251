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

template <class Visit>
__device__ void for_own_elements(long long count, Visit visit) {
  const long long run = ((count + gridDim.x - 1) / gridDim.x + 31) / 32 * 32;
  const long long end = min(count, (blockIdx.x + 1) * run);
  for (long long i = blockIdx.x * run + threadIdx.x; i < end; i += blockDim.x) visit(i);
}

}  // namespace

/// The layout of `Comparison` in worker/inspector.hpp.
struct Comparison {
  double squared_error, squared_norm, worst_error, peak;
  long long different, invalid;
};

/// Gives each element a value that cannot pass for the expected one.
extern "C" __global__ void poison(void* actual, const void* expected, long long count, int bytes,
                                  bool is_float, bool is_signed) {
  with_format(bytes, is_float, is_signed, [&](auto format) {
    using Format = decltype(format);
    using Bits = typename Format::Bits;
    for_own_elements(count, [&](long long i) {
      static_cast<Bits*>(actual)[i] = Format::poison(static_cast<const Bits*>(expected)[i]);
    });
  });
}

/// Leaves one result for each thread.
extern "C" __global__ void compare(const void* actual, const void* expected, long long count, int bytes,
                                   bool is_float, bool is_signed, Comparison* results) {
  Comparison sums{};
  with_format(bytes, is_float, is_signed, [&](auto format) {
    using Format = decltype(format);
    using Bits = typename Format::Bits;
    for_own_elements(count, [&](long long i) {
      const Bits got = static_cast<const Bits*>(actual)[i];
      const Bits wanted = static_cast<const Bits*>(expected)[i];
      const double a = Format::number(got);
      const double b = Format::number(wanted);
      const double size = fabs(b);
      if (size <= DBL_MAX) {
        sums.squared_norm += b * b;
        sums.peak = size > sums.peak ? size : sums.peak;
      }
      if (got == wanted || (a != a && b != b)) return;
      ++sums.different;
      const double error = fabs(a - b);
      if (!(error <= DBL_MAX) || got == Format::poison(wanted)) {
        ++sums.invalid;
        return;
      }
      sums.squared_error += error * error;
      sums.worst_error = error > sums.worst_error ? error : sums.worst_error;
    });
  });
  results[blockIdx.x * blockDim.x + threadIdx.x] = sums;
}
