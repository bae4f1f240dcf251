// From the text of an expression to the plan of an element-wise step.
#pragma once

#include <kiln/plan.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/types.hpp"

namespace kiln::image::points {

struct Formula {
  std::string text;
  std::vector<std::string> ports;  ///< Those that are connected are names in the text.
  Value::Map constants = {};
  std::optional<DType> dtype = {};  ///< Of the result, if not the one that follows from the text.
  bool is_precise = false;          ///< Real arithmetic is in float64, whatever the inputs.
  std::string output = "result";
};

/// Kernel source is printed from the parsed tree, and takes nothing from the text.
Plan plan_formula(Step& step, const Formula& formula);

}  // namespace kiln::image::points
