#include "common/params.hpp"

#include <kiln/error.hpp>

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
