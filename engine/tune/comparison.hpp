#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kiln/dtype.hpp"
#include "tune/criterion.hpp"

namespace kiln::tune {

/// How an array differs from the one that was expected.
struct Comparison {
  double squared_error = 0;
  double squared_norm = 0;
  double worst_error = 0;
  double peak = 0;
  std::int64_t different = 0;
  std::int64_t invalid = 0;  ///< Still poisoned, or not finite where the expected element is, or the reverse.

  [[nodiscard]] double relative_error() const;
  /// Why the array fails the criterion, if it does.
  [[nodiscard]] std::optional<std::string> objection(const Criterion& criterion, DType dtype) const;
};

}  // namespace kiln::tune
