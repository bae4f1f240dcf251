#include "common/params.hpp"

namespace kiln::image {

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
