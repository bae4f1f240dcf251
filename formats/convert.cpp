#include "formats/convert.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "kiln/error.hpp"

namespace kiln::formats {
namespace {

struct Boolean {
  std::uint8_t byte;
};
struct Half {
  std::uint16_t bits;
};
template <class T>
struct Complex {
  T real;
  T imaginary;
};
template <class T>
constexpr bool is_complex_type = requires(T value) {
  value.imaginary;
};

template <class T>
T widen(T value) {
  return value;
}
std::uint8_t widen(Boolean value) { return value.byte != 0 ? 1 : 0; }
float widen(Half value) {
  const std::uint32_t magnitude = value.bits & 0x7fffU;
  // Multiplying moves the exponent's bias, and normalises subnormal values on the way.
  const float result = magnitude < 0x7c00 ? std::bit_cast<float>(magnitude << 13) * 0x1p112F
                                          : std::bit_cast<float>(magnitude << 13 | 0x7f800000U);
  return (value.bits & 0x8000) != 0 ? -result : result;
}

Half to_half(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::abs(value);
  if (std::isnan(value)) return {0x7e00};
  if (magnitude >= 65520) return {static_cast<std::uint16_t>(sign | 0x7c00)};
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14));
  // The leading bit of `steps`, and any carry from rounding, add to the exponent's field.
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  return {static_cast<std::uint16_t>(sign | (((exponent + 14) << 10) + steps))};
}

struct DoesNotFit {
  double value;
};

template <class To, class From>
To to_integer(From value) {
  if constexpr (std::is_integral_v<From>) {
    if (!std::in_range<To>(value)) throw DoesNotFit{static_cast<double>(value)};
    return static_cast<To>(value);
  } else {
    using Limits = std::numeric_limits<To>;
    const double rounded = std::nearbyint(value);
    const bool fits = rounded >= Limits::min() && rounded < static_cast<double>(Limits::max()) + 1;
    if (!fits) throw DoesNotFit{value};
    return static_cast<To>(rounded);
  }
}

template <class To, class From>
To convert_value(From value) {
  if constexpr (is_complex_type<From>) {
    using Part = decltype(To::real);
    return {static_cast<Part>(value.real), static_cast<Part>(value.imaginary)};
  } else if constexpr (is_complex_type<To>) {
    return {static_cast<decltype(To::real)>(value), 0};
  } else if constexpr (std::is_same_v<To, Boolean>) {
    return {value != 0};
  } else if constexpr (std::is_same_v<To, Half>) {
    return to_half(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<To>) {
    return to_integer<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

/// Calls `action` with a pointer to the view's elements.
template <class Action>
void visit_elements(const ArrayView& view, const Action& action) {
  // clang-format off
  switch (view.dtype) {
    case DType::boolean: return action(view.as<Boolean>());
    case DType::int8: return action(view.as<std::int8_t>());
    case DType::uint8: return action(view.as<std::uint8_t>());
    case DType::int16: return action(view.as<std::int16_t>());
    case DType::uint16: return action(view.as<std::uint16_t>());
    case DType::int32: return action(view.as<std::int32_t>());
    case DType::uint32: return action(view.as<std::uint32_t>());
    case DType::int64: return action(view.as<std::int64_t>());
    case DType::uint64: return action(view.as<std::uint64_t>());
    case DType::float16: return action(view.as<Half>());
    case DType::float32: return action(view.as<float>());
    case DType::float64: return action(view.as<double>());
    case DType::complex64: return action(view.as<Complex<float>>());
    case DType::complex128: return action(view.as<Complex<double>>());
  }
  // clang-format on
}

template <class Word, class Swap>
void swap_words(const ArrayView& view, Swap swap) {
  auto* words = view.as<Word>();
  std::transform(words, words + view.bytes() / sizeof(Word), words, swap);
}

}  // namespace

bool can_convert(DType from, DType to) { return !is_complex(from) || is_complex(to); }

void convert(const ArrayView& from, const ArrayView& to, std::string_view source) {
  if (!can_convert(from.dtype, to.dtype)) {
    refuse("{} holds complex numbers, which cannot become {}", source, name_of(to.dtype));
  }
  const std::int64_t count = from.elements();
  try {
    visit_elements(from, [&]<class From>(const From* input) {
      visit_elements(to, [&]<class To>(To* output) {
        if constexpr (!is_complex_type<From> || is_complex_type<To>) {
          std::transform(input, input + count, output,
                         [](From value) { return convert_value<To>(widen(value)); });
        }
      });
    });
  } catch (const DoesNotFit& misfit) {
    refuse("{} holds the value {}, which does not fit into {}", source, misfit.value, name_of(to.dtype));
  }
}

void swap_bytes(const ArrayView& view) {
  const std::size_t word = size_of(view.dtype) / (is_complex(view.dtype) ? 2 : 1);
  if (word == 2) swap_words<std::uint16_t>(view, [](std::uint16_t bits) { return __builtin_bswap16(bits); });
  if (word == 4) swap_words<std::uint32_t>(view, [](std::uint32_t bits) { return __builtin_bswap32(bits); });
  if (word == 8) swap_words<std::uint64_t>(view, [](std::uint64_t bits) { return __builtin_bswap64(bits); });
}

}  // namespace kiln::formats
