#include <array>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

#include "operations.hpp"
#include "points/formula.hpp"
#include "points/interval.hpp"

namespace kiln::image {
namespace points {
namespace {

using Ends = std::array<double, 2>;

// A pair of numbers, or the limits of a type; "dtype" stands for `own`.
Ends ends_of(const Step& step, std::string_view name, DType own) {
  const Value& given = step.param(name);
  if (given.is_list()) {
    const Value::List& ends = given.as_list();
    if (ends.size() != 2)
      step.refuse_param(name, fmt::format("'{}' takes two numbers, such as [0, 1]", name));
    return {ends[0].as_number(), ends[1].as_number()};
  }
  for (const int bits : {10, 12, 14}) {
    if (given.as_string() == fmt::format("uint{}", bits)) return {0, (1 << bits) - 1.0};
  }
  const DType dtype = parse_dtype(given.as_string()).value_or(own);
  if (is_floating(dtype)) return {-1, 1};
  return {static_cast<double>(Interval::of(dtype).low), static_cast<double>(Interval::of(dtype).high)};
}

DType rescaled_type(const Step& step, DType input) {
  const Value& range = step.param("out_range");
  if (range.is_list()) return real_type_for(input);
  return range.as_string() == "dtype" ? input : parse_dtype(range.as_string()).value_or(DType::uint16);
}

}  // namespace
}  // namespace points

Plan plan_rescale(Step& step) {
  ArraySpec result = step.input("image");
  const DType input = result.dtype;
  result.dtype = given_dtype(step).value_or(points::rescaled_type(step, input));
  const auto [bottom, top] = points::ends_of(step, "out_range", result.dtype);
  ElementWise formula{"", {{"bottom", bottom}, {"top", top}}};
  if (step.param("in_range") != Value("image")) {
    if (step.has_input("min") || step.has_input("max"))
      step.refuse_param("in_range", "give 'in_range' or connect 'min' and 'max', but not both");
    const auto [low, high] = points::ends_of(step, "in_range", input);
    if (low > high)
      step.refuse_param("in_range", "'in_range' must rise; to invert an image, reverse 'out_range'");
    formula.numbers.insert(formula.numbers.end(), {{"min", low}, {"max", high}});
  }

  // A type's negative half is used only for a range that has negative values itself.
  const std::string_view start = step.param("out_range").is_list() ? "bottom" : "min >= 0 ? 0.0 : bottom";
  const bool is_single = is_floating(input) && !is_wide(input) && !is_wide(result.dtype);
  const std::string& rounding = step.param("rounding").as_string();
  const bool rounds = !is_floating(result.dtype) && result.dtype != DType::boolean && rounding != "nearest";
  formula.expression = fmt::format("{}(points::rescaled<{}>(image, min, max, {}, top))",
                                   rounds ? rounding : "", is_single ? "float" : "double", start);
  return {.outputs = {{"result", result}}, .element_wise = formula};
}

}  // namespace kiln::image
