#include "common/params.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/text.hpp>

namespace kiln::image {

std::vector<Value> per_axis(const Step& step, std::string_view name, int rank) {
  const Value& given = step.param(name);
  if (!given.is_list()) return Value::List(rank, given);
  if (std::ssize(given.as_list()) != rank) {
    step.refuse_param(
        name, fmt::format("'{}' has {} values, but the image has {} axes; give one, or one for each", name,
                          given.as_list().size(), rank));
  }
  return given.as_list();
}

int axis_named(const Step& step, std::string_view name, const Value& entry) {
  const ArraySpec& image = step.input("image");
  if (entry.is_int() && entry.as_int() >= -image.rank() && entry.as_int() < image.rank())
    return static_cast<int>(entry.as_int() + image.rank()) % image.rank();
  std::vector<std::string> names;
  for (int axis = 0; axis < image.rank(); ++axis) {
    names.push_back(std::to_string(axis));
    if (!image.axes[axis].name.empty()) names.push_back(image.axes[axis].name);
  }
  const std::string word = entry.to_string();
  const std::optional<int> axis = word.empty() ? std::nullopt : image.find_axis(word);
  if (!axis)
    step.refuse_param(name, fmt::format("the image has no axis '{}'; {}", word, suggest(word, names)));
  return *axis;
}

std::vector<int> axes_named(const Step& step, std::string_view name) {
  const Value& given = step.param(name);
  if (given.is_null()) return {};
  std::vector<int> axes;
  for (const Value& entry : given.is_list() ? given.as_list() : Value::List{given}) {
    const int axis = axis_named(step, name, entry);
    if (std::ranges::count(axes, axis) > 0)
      step.refuse_param(name, fmt::format("'{}' names axis {} twice", name, axis));
    axes.push_back(axis);
  }
  return axes;
}

Border border_of(const Step& step) {
  const std::string& mode = step.param("mode").as_string();
  if (mode == "reflect") return Border::reflect;
  if (mode == "mirror") return Border::mirror;
  if (mode == "nearest") return Border::nearest;
  return mode == "wrap" ? Border::wrap : Border::constant;
}

std::vector<Split> halo_splits(const std::vector<std::string>& ports, const Shape& radii, Border border) {
  std::vector<Split> splits;
  for (int axis = 0; axis < std::ssize(radii); ++axis) {
    if (border == Border::wrap && radii[axis] > 0) continue;
    Split& split = splits.emplace_back(Split{.axes = {}, .halo = radii[axis]});
    for (const std::string& port : ports) split.axes[port] = axis;
  }
  return splits;
}

}  // namespace kiln::image
