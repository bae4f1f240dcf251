#include "tune/criterion.hpp"

#include <algorithm>

#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

constexpr double usual_statistical_tolerance = 0.01;

std::optional<double> declared_tolerance(const Variant& variant) {
  const auto& formula = variant.kernel->tolerance;
  if (!formula) return std::nullopt;
  const Value declared = formula->evaluate(variant.variables());
  if (!declared.is_number() || declared.as_number() < 0)
    refuse("{}", formula->where.describe("'tolerance' must be a number of 0 or more"));
  return declared.as_number();
}

}  // namespace

double bound_of(Accuracy accuracy) { return accuracy == Accuracy::exact ? 1e-4 : 3e-3; }

Criterion criterion_for(const Variant& variant, Accuracy asked) {
  const Kernel& kernel = *variant.kernel;
  const auto declared = declared_tolerance(variant);
  Criterion criterion{declared.value_or(bound_of(variant.accuracy)), kernel.verify == Verify::bitwise,
                      !declared && variant.accuracy == Accuracy::exact};
  // A kernel that names no class has a tolerance because the classes' bounds do not suit its results.
  if (declared && kernel.accuracy && asked != Accuracy::fast)
    criterion.tolerance = std::min(*declared, bound_of(asked));
  if (kernel.verify == Verify::statistical)
    criterion.statistical_tolerance = declared.value_or(usual_statistical_tolerance);
  return criterion;
}

}  // namespace kiln::tune
