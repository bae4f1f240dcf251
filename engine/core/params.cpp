#include "kiln/params.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

int axis_meant(const Step& step, std::string_view name, const Value& given, const ArraySpec& array) {
  if (const auto axis = array.resolve_axis(given)) return *axis;
  std::vector<std::string> names;
  for (int axis = 0; axis < array.rank(); ++axis) {
    names.push_back(std::to_string(axis));
    if (!array.axes[axis].name.empty()) names.push_back(array.axes[axis].name);
  }
  const std::string word = given.to_string();
  step.refuse_param(name,
                    fmt::format("{} has no axis '{}'; {}", array.to_string(), word, suggest(word, names)));
  return 0;
}

}  // namespace

std::array<double, 2> rising_pair_param(const Step& step, std::string_view name) {
  const Value& given = step.param(name);
  const auto ends = given.as<Value::List>();
  if (ends.size() != 2 || !std::ranges::all_of(ends, &Value::is_number) ||
      !(ends[0].as_number() < ends[1].as_number())) {
    step.refuse_param(
        name, fmt::format("'{}' must be two numbers, the smaller first, not {}", name, given.to_string()));
  }
  return given.as<std::array<double, 2>>();
}

int axis_param(const Step& step, std::string_view name, const ArraySpec& array) {
  return axis_meant(step, name, step.param(name), array);
}

std::vector<int> axes_param(const Step& step, std::string_view name, const ArraySpec& array) {
  std::vector<int> axes;
  for (const Value& given : step.param(name).as<Value::List>()) {
    const int axis = axis_meant(step, name, given, array);
    if (contains(axes, axis)) step.refuse_param(name, fmt::format("'{}' names axis {} twice", name, axis));
    axes.push_back(axis);
  }
  return axes;
}

Value per_axis_param(const Step& step, std::string_view name, int rank) {
  const Value& given = step.param(name);
  if (!given.is_list()) return Value::List(rank, given);
  if (std::ssize(given.as_list()) != rank) {
    step.refuse_param(name, fmt::format("'{}' has {} values for {} axes; give one, or one for each", name,
                                        given.as_list().size(), rank));
  }
  return given;
}

}  // namespace kiln
