#include "smooth/setting.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <kiln/error.hpp>
#include <numeric>

#include "common/types.hpp"

namespace kiln::image::smooth {
namespace {

// Slabs of this many halos spend an eighth more on them, unless that makes them too large to overlap well.
constexpr std::int64_t halos_per_slab = 16;
constexpr std::int64_t largest_wanted_slab = std::int64_t{256} << 20;

}  // namespace

Setting::Setting(const Step& step)
    : image(step.input("image")),
      border(border_of(step)),
      cval(step.param("cval").as_number()),
      result(given_dtype(step).value_or(image.dtype == DType::float64 ? DType::float64 : DType::float32)),
      real(is_wide(image.dtype) || is_wide(result) ? DType::float64 : DType::float32) {
  if (image.rank() == 0) refuse("the image is a single number, with no axis to filter along");
  if (std::ranges::max(image.shape()) > longest_axis)
    refuse("the image is {}, but no axis may be longer than {}", image.to_string(), longest_axis);
  if (step.param("axes").is_null()) {
    axes.resize(image.rank());
    std::iota(axes.begin(), axes.end(), 0);
    return;
  }
  axes = axes_param(step, "axes", image);
  if (axes.empty()) step.refuse_param("axes", "'axes' is empty; leave it out to work along all axes");
}

std::vector<Value> Setting::along_axes(const Step& step, std::string_view name) const {
  const Value& given = step.param(name);
  if (given.is_list() && given.as_list().size() != axes.size() && !step.param("axes").is_null()) {
    step.refuse_param(name, fmt::format("'{}' has {} values, but 'axes' has {}; give one, or one for each",
                                        name, given.as_list().size(), axes.size()));
  }
  const std::vector<Value> listed =
      per_axis_param(step, name, static_cast<int>(axes.size())).as<Value::List>();
  std::vector<Value> values(image.rank());
  for (std::size_t i = 0; i < axes.size(); ++i) values[axes[i]] = listed[i];
  return values;
}

std::vector<double> Setting::spacing(const Step& step) const {
  std::vector<double> distances(image.rank(), 1);
  if (step.param("spacing") == Value(false)) return distances;
  const std::vector<Value> given = along_axes(step, "spacing");
  for (const int axis : axes) {
    if (given[axis].is_bool() && !image.axes[axis].spacing) {
      step.refuse_param("spacing",
                        fmt::format("axis {} of the image has no spacing of its own; give 'spacing' "
                                    "as numbers, or leave the axis out of 'axes'",
                                    axis));
    }
    distances[axis] = given[axis].is_bool() ? image.axes[axis].spacing.value_or(0) : given[axis].as_number();
    if (!std::isnormal(distances[axis]))
      step.refuse_param("spacing", fmt::format("the spacing of axis {} cannot be {}", axis, distances[axis]));
  }
  return distances;
}

Plan Setting::plan(const Shape& radii) const {
  Plan plan{.outputs = {{"result", image}},
            .splits = halo_splits({"image", "result"}, radii, border),
            .sharing = Sharing::parallel};
  plan.outputs["result"].dtype = result;
  const std::int64_t bytes = std::max<std::int64_t>(image.elements() * std::int64_t(size_of(real)), 1);
  for (Split& split : plan.splits) {
    const std::int64_t items = std::max<std::int64_t>(image.axes[split.axes["image"]].size, 1);
    const std::int64_t affordable = largest_wanted_slab / ceil_div(bytes, items);
    // A power of two goes well with the granules of other steps.
    split.granule = std::int64_t(std::bit_floor(
        std::uint64_t(std::max<std::int64_t>(std::min(halos_per_slab * split.halo, affordable), 1))));
  }
  return plan;
}

JobRequest Setting::request(DType from, DType to) const {
  const auto type = [](DType dtype) { return kernel_type_of(dtype); };
  return {.constants = {{"SAMPLE_TYPE", type(from)}, {"REAL_TYPE", type(real)}, {"RESULT_TYPE", type(to)}},
          .facts = {
              {"sample_bytes", size_of(from)}, {"real_bytes", size_of(real)}, {"result_bytes", size_of(to)}}};
}

Argument Setting::real_argument(double value) const {
  return real == DType::float64 ? Argument(value) : Argument(static_cast<float>(value));
}

std::vector<Window> windows_of(const Slab& slab) {
  const ArrayView& image = slab.input("image");
  const ArrayView& result = slab.output("result");
  std::vector<Window> windows(image.shape.size());
  for (std::size_t axis = 0; axis < windows.size(); ++axis) {
    windows[axis] = {.size = static_cast<int>(image.shape[axis]),
                     .first = static_cast<int>(result.offset[axis] - image.offset[axis]),
                     .count = static_cast<int>(result.shape[axis])};
  }
  return windows;
}

Box box_of(const std::vector<Window>& windows) {
  const auto from_end = [&](std::size_t back) {
    return back <= windows.size() ? windows[windows.size() - back] : whole_window(1);
  };
  return {from_end(3), from_end(2), from_end(1)};
}

std::int64_t volumes_of(const std::vector<Window>& windows) {
  std::int64_t volumes = 1;
  for (std::size_t axis = 0; axis + 3 < windows.size(); ++axis) volumes *= windows[axis].size;
  return volumes;
}

}  // namespace kiln::image::smooth
