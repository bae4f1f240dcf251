#include "tune/comparison.hpp"

#include <fmt/core.h>

#include <cmath>

namespace kiln::tune {
namespace {

// One wrong element among millions hardly moves the L2 error, so each has a bound of its own: this many
// tolerances of the largest expected value.
constexpr double element_tolerances = 100;

std::string elements(std::int64_t count) {
  return count == 1 ? "1 element that is" : fmt::format("{} elements that are", count);
}

}  // namespace

double Comparison::relative_error() const {
  if (invalid > 0) return INFINITY;
  return squared_error == 0 ? 0 : std::sqrt(squared_error / squared_norm);
}

std::optional<std::string> Comparison::objection(const Criterion& criterion, DType dtype) const {
  if (invalid > 0) return fmt::format("has {} unwritten, or wrongly NaN or infinite", elements(invalid));
  if (criterion.wants_equality(dtype) && different > 0)
    return fmt::format("has {} not equal to the reference", elements(different));
  if (!(relative_error() <= criterion.tolerance))
    return fmt::format("has an error of {:.2g}, above {:g}", relative_error(), criterion.tolerance);
  if (worst_error > element_tolerances * criterion.tolerance * peak)
    return fmt::format("has an element that is off by {:.2g} of the largest", worst_error / peak);
  return std::nullopt;
}

}  // namespace kiln::tune
