// The reference: fast marching in float64, with a heap and the textbook quadratic.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <vector>

#include "kiln/array.hpp"

namespace kiln::test::eikonal {

constexpr double inf = std::numeric_limits<double>::infinity();
using Numbers = std::vector<double>;

struct Volume {
  Shape shape;
  Numbers values;

  /// `value` gets each node's indices.
  static Volume of(const Shape& shape, const std::function<double(const Numbers&)>& value);
  static Volume filled(const Shape& shape, double value);
  /// Uniform between the bounds, in numbers that float32 holds exactly, with walls at this share of the
  /// nodes.
  static Volume random(const Shape& shape, unsigned seed, double low, double high, double walls = 0);

  [[nodiscard]] std::int64_t offset(const Shape& node) const;
  double& at(const Shape& node) { return values.at(offset(node)); }
  [[nodiscard]] double at(const Shape& node) const { return values.at(offset(node)); }
  /// Item `index` of the first axis.
  [[nodiscard]] Volume item(std::int64_t index) const;
  [[nodiscard]] Volume strided(const Shape& strides) const;
  /// Of the finite values.
  [[nodiscard]] double largest() const;
  [[nodiscard]] double mean() const;
};

/// `sources` are held at their times.
Volume march(const Volume& speed, const Numbers& spacing, const std::map<Shape, double>& sources,
             int order = 1);

struct Difference {
  double largest;  ///< Infinite unless the same nodes are infinite, with the same sign, and none is NaN.
  double mean;
};
/// As shares of the largest finite magnitude in `expected`.
Difference difference(const Volume& actual, const Volume& expected);

double distance(const Numbers& a, const Numbers& b, const Numbers& spacing = {1, 1, 1});

}  // namespace kiln::test::eikonal
