#include <algorithm>
#include <kiln/error.hpp>

#include "geometry/selection.hpp"
#include "operations.hpp"

namespace kiln::image {
namespace geometry {
namespace {

std::vector<std::optional<std::int64_t>> indices_of(const Step& step, std::string_view name) {
  std::vector<std::optional<std::int64_t>> indices;
  for (const Value& entry : per_axis_param(step, name, step.input("image").rank()).as<Value::List>()) {
    if (!entry.is_null() && !entry.is_int())
      step.refuse_param(name, fmt::format("'{}' takes integers, or null for an axis's default, not '{}'",
                                          name, entry.to_string()));
    indices.push_back(entry.is_null() ? std::nullopt : std::optional(entry.as_int()));
  }
  return indices;
}

// As a slice in Python.
Walk sliced(int axis, std::int64_t extent, std::optional<std::int64_t> start,
            std::optional<std::int64_t> stop, std::int64_t step) {
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const std::int64_t highest = extent + lowest;
  const auto placed = [&](std::int64_t index) {
    return std::clamp(index < 0 ? index + extent : index, lowest, highest);
  };
  const std::int64_t first = start ? placed(*start) : (step > 0 ? lowest : highest);
  const std::int64_t end = stop ? placed(*stop) : (step > 0 ? highest : lowest);
  const std::int64_t span = std::max<std::int64_t>(step > 0 ? end - first : first - end, 0);
  return {axis, ceil_div(span, std::abs(step)), first, step};
}

}  // namespace
}  // namespace geometry

Plan plan_crop(Step& step) {
  const ArraySpec& image = step.input("image");
  const auto starts = geometry::indices_of(step, "start");
  const auto stops = geometry::indices_of(step, "stop");
  const std::vector<Value> steps = per_axis_param(step, "step", image.rank()).as<Value::List>();
  geometry::Selection selection;
  for (int axis = 0; axis < image.rank(); ++axis) {
    const std::int64_t extent = image.axes[axis].size;
    if (steps[axis].as_int() == 0) step.refuse_param("step", "'step' cannot be 0; 1 takes every element");
    selection.walks.push_back(
        geometry::sliced(axis, extent, starts[axis], stops[axis], steps[axis].as_int()));
    if (selection.walks.back().size == 0 && extent > 0) {
      step.refuse_param(
          starts[axis] ? "start" : "stop",
          fmt::format("'start' and 'stop' leave nothing of axis {} of {}", axis, image.to_string()));
    }
  }
  return geometry::plan_gather(step, selection);
}

}  // namespace kiln::image
