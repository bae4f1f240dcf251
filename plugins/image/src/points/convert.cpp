#include <kiln/error.hpp>

#include "operations.hpp"
#include "points/formula.hpp"

namespace kiln::image {

Plan plan_convert(Step& step) {
  const DType dtype = given_dtype(step).value();
  points::Formula formula{.text = "image",
                          .ports = {"image"},
                          .dtype = dtype,
                          .is_precise = !is_floating(step.input("image").dtype)};
  for (const auto& [name, operation] : {std::pair{"scale", "*"}, {"offset", "+"}}) {
    if (step.param(name).is_null()) continue;
    formula.constants.emplace_back(name, step.param(name));
    formula.text += fmt::format(" {} {}", operation, name);
  }
  if (is_floating(dtype) || dtype == DType::boolean) return points::plan_formula(step, formula);

  const std::string& rounding = step.param("rounding").as_string();
  const bool saturates = step.param("saturate").as_bool();
  if (rounding != "nearest") formula.text = fmt::format("{}({})", rounding, formula.text);
  Plan plan = points::plan_formula(step, formula);
  std::string& code = plan.element_wise->expression;
  if (!saturates) code = fmt::format("points::wrapped<{}>({})", kernel_type_of(dtype), code);
  return plan;
}

}  // namespace kiln::image
