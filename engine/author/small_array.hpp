#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kiln/array.hpp"
#include "tune/criterion.hpp"

namespace kiln::author {

/// A whole array in host memory.
struct SmallArray {
  DType dtype = DType::float64;
  Shape shape = {};
  std::string bytes = {};

  static SmallArray of(Shape shape, const std::vector<double>& numbers);
  /// Two for each complex element.
  [[nodiscard]] std::vector<double> numbers() const;
  /// Of its finite numbers.
  [[nodiscard]] double root_mean_square() const;
  /// For messages: "[3, 14]".
  [[nodiscard]] std::string index_of(std::int64_t element) const;
};
using SmallArrays = std::map<std::string, SmallArray>;

/// For messages: "(67, 131)".
std::string describe_shape(const Shape& shape);

/// How `actual` fails the criterion, and where first. Errors are taken relative to `typical` at least, since
/// a few elements may all be near zero by chance.
std::optional<std::string> difference(const SmallArray& actual, const SmallArray& expected,
                                      const tune::Criterion& criterion, double typical);

}  // namespace kiln::author
