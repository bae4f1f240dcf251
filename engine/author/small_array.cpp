#include "author/small_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tune/comparison.hpp"

namespace kiln::author {
namespace {

template <class T>
std::vector<double> widened(const std::string& bytes) {
  std::vector<T> stored(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(stored.data()));
  return {stored.begin(), stored.end()};
}

struct HalfBits {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 != 0 ? -size : size;
  }
};

std::string describe_number(double number, DType dtype) {
  if (std::isnan(number)) return "NaN";
  const bool is_single = dtype == DType::float16 || dtype == DType::float32 || dtype == DType::complex64;
  return is_single ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
}

}  // namespace

SmallArray SmallArray::of(Shape shape, const std::vector<double>& numbers) {
  return {DType::float64,
          std::move(shape),
          {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)}};
}

std::vector<double> SmallArray::numbers() const {
  // In the order of `DType`.
  constexpr std::array readers = {widened<std::uint8_t>,  widened<std::int8_t>,   widened<std::uint8_t>,
                                  widened<std::int16_t>,  widened<std::uint16_t>, widened<std::int32_t>,
                                  widened<std::uint32_t>, widened<std::int64_t>,  widened<std::uint64_t>,
                                  widened<HalfBits>,      widened<float>,         widened<double>,
                                  widened<float>,         widened<double>};
  return readers.at(static_cast<std::size_t>(dtype))(bytes);
}

double SmallArray::root_mean_square() const {
  double sum = 0;
  double count = 0;
  for (const double number : numbers()) {
    if (!std::isfinite(number)) continue;
    sum += number * number;
    ++count;
  }
  return std::sqrt(sum / std::max(count, 1.0));
}

std::string SmallArray::index_of(std::int64_t element) const {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    index[axis] = element % shape[axis];
  return fmt::format("[{}]", fmt::join(index, ", "));
}

std::string describe_shape(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

std::optional<std::string> difference(const SmallArray& actual, const SmallArray& expected,
                                      const tune::Criterion& criterion, double typical) {
  if (actual.shape != expected.shape)
    return fmt::format("has the shape {}, not {}", describe_shape(actual.shape),
                       describe_shape(expected.shape));
  if (is_complex(actual.dtype) != is_complex(expected.dtype))
    return fmt::format("is {}, not {}", name_of(actual.dtype), name_of(expected.dtype));
  if (actual.dtype == expected.dtype && actual.bytes == expected.bytes) return std::nullopt;

  const std::vector<double> got = actual.numbers();
  const std::vector<double> wanted = expected.numbers();
  const double scale = std::max(expected.root_mean_square(), typical);
  const double allowed = criterion.wants_equality(actual.dtype) ? 0 : criterion.tolerance * scale;
  // A double cannot tell all 64-bit integers apart.
  const bool are_wide =
      actual.dtype == expected.dtype && (actual.dtype == DType::int64 || actual.dtype == DType::uint64);
  tune::Comparison comparison{.squared_norm = scale * scale * static_cast<double>(got.size()), .peak = scale};
  std::optional<std::size_t> first;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (std::isfinite(wanted[i])) comparison.peak = std::max(comparison.peak, std::abs(wanted[i]));
    const bool is_equal =
        are_wide ? actual.bytes.compare(8 * i, 8, expected.bytes, 8 * i, 8) == 0 : got[i] == wanted[i];
    if (is_equal || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    const double error = std::abs(got[i] - wanted[i]);
    if (!first && !(error < allowed)) first = i;
    ++comparison.different;
    if (!std::isfinite(error)) {
      ++comparison.invalid;
      continue;
    }
    comparison.squared_error += error * error;
    comparison.worst_error = std::max(comparison.worst_error, error);
  }
  const auto objection = comparison.objection(criterion, actual.dtype);
  if (!objection) return std::nullopt;
  const std::size_t i = first.value_or(0);
  return fmt::format("{}; the first wrong element, {}, is {} and not {}", *objection,
                     actual.index_of(static_cast<std::int64_t>(is_complex(actual.dtype) ? i / 2 : i)),
                     describe_number(got[i], actual.dtype), describe_number(wanted[i], actual.dtype));
}

}  // namespace kiln::author
