#include <algorithm>
#include <kiln/error.hpp>

#include "geometry/selection.hpp"
#include "operations.hpp"

namespace kiln::image {

Plan plan_pad(Step& step) {
  const ArraySpec& image = step.input("image");
  geometry::Selection selection{{}, geometry::padding_of(step), geometry::padding_value_of(step)};
  const auto is_width = [](const Value& width) {
    return width.is_int() && width.as_int() >= 0 && width.as_int() <= INT32_MAX;
  };
  const std::vector<Value> widths = per_axis_param(step, "width", image.rank()).as<Value::List>();
  for (int axis = 0; axis < image.rank(); ++axis) {
    const Value::List sides = widths[axis].is_list() ? widths[axis].as_list() : Value::List(2, widths[axis]);
    if (sides.size() != 2 || !std::ranges::all_of(sides, is_width)) {
      step.refuse_param(
          "width", fmt::format("an axis's 'width' is a count of 0 or more, or two as [before, after], not {}",
                               widths[axis].to_string()));
    }
    const std::int64_t extent = image.axes[axis].size;
    const std::int64_t added = sides[0].as_int() + sides[1].as_int();
    if (extent == 0 && added > 0 && selection.border != Border::constant)
      step.refuse_param("mode", fmt::format("axis {} is empty, so only 'constant' can pad it", axis));
    selection.walks.push_back({axis, extent + added, -sides[0].as_int()});
  }
  return geometry::plan_gather(step, selection);
}

}  // namespace kiln::image
