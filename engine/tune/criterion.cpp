#include "tune/criterion.hpp"

#include <algorithm>

#include "kiln/error.hpp"

namespace kiln::tune {
namespace {

double bound_of(Accuracy accuracy) { return accuracy == Accuracy::exact ? 1e-4 : 3e-3; }

}  // namespace

Criterion criterion_for(const Variant& variant, Accuracy asked) {
  const Kernel& kernel = *variant.kernel;
  if (!kernel.tolerance) {
    return {bound_of(variant.accuracy), kernel.verify_bitwise, variant.accuracy == Accuracy::exact};
  }
  const Value declared = kernel.tolerance->evaluate(variant.variables());
  if (!declared.is_number() || declared.as_number() < 0) {
    refuse("{}", kernel.tolerance->where.describe("'tolerance' must be a number of 0 or more"));
  }
  // A kernel that names no class has a tolerance because the classes' bounds do not suit its results.
  const bool is_capped = kernel.accuracy && asked != Accuracy::fast;
  return {is_capped ? std::min(declared.as_number(), bound_of(asked)) : declared.as_number(),
          kernel.verify_bitwise, false};
}

}  // namespace kiln::tune
