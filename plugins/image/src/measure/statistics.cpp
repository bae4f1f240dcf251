#include "measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace kiln::image::measure {
namespace {

/// A sum, and what rounding has taken from it.
struct LongSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
  void add_product(double one, double other) {
    const double product = std::fma(one, other, 0);
    add(product);
    low += std::fma(one, other, -product);
  }
  [[nodiscard]] double value() const { return high + low; }
};

LongSum sum_of_digits(std::span<const WideDigit> digits) {
  LongSum sum;
  double unit = 1;
  for (const WideDigit digit : digits) {
    unit *= 0x1p-32;
    if (digit == 0) continue;
    const double rounded = to_double(digit);
    sum.add(rounded * unit);
    if (std::abs(rounded) < 0x1p53) continue;
    sum.add(static_cast<double>(digit - static_cast<WideDigit>(rounded)) * unit);
  }
  return sum;
}

}  // namespace

Statistics statistics_of(const Moments<WideDigit>& moments, std::int64_t count) {
  const auto terms = static_cast<double>(count);
  const LongSum sum = sum_of_digits(moments.sum);
  const double guess = sum.value() / terms;
  LongSum excess = sum;
  excess.add_product(-guess, terms);
  const double correction = excess.value() / terms;
  const double mean = guess + correction;

  // The squares about the mean are the squares less the mean times the sum.
  LongSum spread = sum_of_digits(moments.squares);
  spread.add_product(-guess, sum.high);
  spread.add_product(-guess, sum.low);
  spread.add_product(-correction, sum.value());
  const int exponent = exponent_of_level(moments.level);
  return {std::ldexp(sum.value(), exponent), std::ldexp(mean, exponent),
          std::ldexp(std::sqrt(std::max(spread.value(), 0.0) / terms), exponent)};
}

}  // namespace kiln::image::measure
