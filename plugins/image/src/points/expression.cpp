#include <kiln/error.hpp>
#include <kiln/text.hpp>

#include "operations.hpp"
#include "points/formula.hpp"

namespace kiln::image {
namespace points {
namespace {

Value::Map constants_of(const Step& step) {
  const Value& given = step.param("constants");
  if (given.is_null()) return {};
  if (!given.is_map()) step.refuse_param("constants", "'constants' must be a mapping such as {gain: 2.5}");
  for (const auto& [name, value] : given.as_map()) {
    if (!is_identifier(name))
      step.refuse_param(
          "constants", fmt::format("'{}' cannot name a constant; use letters, digits and underscores", name));
    if (step.has_input(name))
      step.refuse_param("constants",
                        fmt::format("'{}' is both an input and a constant; rename the constant", name));
    if (!value.is_number() && !value.is_bool())
      step.refuse_param("constants",
                        fmt::format("the constant '{}' must be a number, not '{}'", name, value.to_string()));
  }
  return given.as_map();
}

}  // namespace
}  // namespace points

Plan plan_expression(Step& step) {
  const points::Formula formula{.text = step.param("expression").as_string(),
                                .ports = {"a", "b", "c", "d", "e", "f", "g", "h"},
                                .constants = points::constants_of(step),
                                .dtype = given_dtype(step)};
  Plan plan;
  try {
    plan = points::plan_formula(step, formula);
  } catch (const Error& error) {
    step.refuse_param("expression", error.what());
  }
  return plan;
}

}  // namespace kiln::image
