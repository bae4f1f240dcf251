#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

#include "common/types.hpp"
#include "geometry/resize_task.hpp"
#include "kernels/geometry/resample_pass.cuh"
#include "operations.hpp"

namespace kiln::image {
namespace geometry {
namespace {

// Each element along an axis has a row in a table.
constexpr std::int64_t longest_resized = std::int64_t{1} << 24;
constexpr double most_smoothing_weights = 1 << 28;

Shape resized_shape(const Step& step) {
  const ArraySpec& image = step.input("image");
  if (step.param("shape").is_null() == step.param("scale").is_null())
    refuse("give either 'shape' or 'scale'");
  const bool is_scaled = step.param("shape").is_null();
  const std::string_view name = is_scaled ? "scale" : "shape";
  if (image.elements() == 0) refuse("the image is empty: {}", image.to_string());
  Shape shape = image.shape();
  // As in scikit-image, a short list leaves the last axes, such as colours, as they are.
  const Value& given = step.param(name);
  const int count = !is_scaled && given.is_list()
                        ? std::min(static_cast<int>(given.as_list().size()), image.rank())
                        : image.rank();
  const std::vector<Value> values = per_axis_param(step, name, count).as<Value::List>();
  for (int axis = 0; axis < count; ++axis) {
    const double value = values[axis].as_number();
    const auto extent = static_cast<double>(shape[axis]);
    if (!(value > 0)) step.refuse_param(name, fmt::format("'{}' must be above 0", name));
    const double size = is_scaled ? std::max(std::nearbyint(value * extent), 1.0) : value;
    if (size != extent && std::max(size, extent) > longest_resized)
      step.refuse_param(name,
                        fmt::format("an axis that is resized may have {} elements at most", longest_resized));
    shape[axis] = static_cast<std::int64_t>(size);
  }
  return shape;
}

int order_of(const Step& step) {
  const auto order = static_cast<int>(step.param("order").as_int());
  if (order == 2) step.refuse_param("order", "'order' is 0 (nearest), 1 (linear) or 3 (cubic)");
  const bool stays_bool = step.input("image").dtype == DType::boolean &&
                          given_dtype(step).value_or(DType::boolean) == DType::boolean;
  return stays_bool ? 0 : order;
}

std::vector<double> smoothing_of(const Step& step, const Shape& shape, int order) {
  const ArraySpec& image = step.input("image");
  const Value& asked = step.param("anti_aliasing");
  const bool smooths = asked.is_null() ? order > 0 || is_floating(image.dtype) : asked.as_bool();
  const std::vector<Value> given =
      per_axis_param(step, "anti_aliasing_sigma", image.rank()).as<Value::List>();
  std::vector<double> sigmas(shape.size());
  bool shrinks = false;
  for (int axis = 0; smooths && axis < image.rank(); ++axis) {
    const double ratio = static_cast<double>(image.axes[axis].size) / static_cast<double>(shape[axis]);
    sigmas[axis] = given[axis].is_null() ? std::max((ratio - 1) / 2, 0.0) : given[axis].as_number();
    if (8 * sigmas[axis] * static_cast<double>(shape[axis]) > most_smoothing_weights)
      step.refuse_param("anti_aliasing_sigma",
                        "this is too wide for so long an axis; smooth with image.gaussian first");
    shrinks = shrinks || ratio > 1;
  }
  return shrinks || !asked.is_null() ? sigmas : std::vector<double>(shape.size());
}

// Axes that shrink go first, so that the arrays between passes are small. The last axis is the dearest to
// resize, so among equals it takes its turn where the array is smallest.
void order_passes(Resizing& resizing) {
  std::ranges::sort(resizing.passes, {}, [&](const AxisTable& pass) {
    const double growth =
        static_cast<double>(pass.size) / static_cast<double>(resizing.image_shape[pass.axis]);
    return std::pair(growth, growth < 1 ? pass.axis : -pass.axis);
  });
}

// The length of a tile's rows in shared memory, or 0 where tiles are no gain or no way.
std::int64_t tile_pitch(const Resizing& resizing, const Shape& shape, Border border) {
  constexpr std::int64_t most_taps = 10;
  constexpr std::int64_t columns = ::image::resampled_columns;
  const int last = static_cast<int>(shape.size()) - 1;
  const auto suits = [&](const AxisTable& pass) { return pass.axis > last - 3 && pass.taps <= most_taps; };
  if (resizing.passes.size() < 2 || !std::ranges::all_of(resizing.passes, suits) || border == Border::wrap ||
      shape[last] < columns / 2 || std::ranges::max(shape) > longest_resized)
    return 0;
  const AxisTable* x = resizing.pass_along(last);
  // A row starts at an aligned column, and few lengths make few kernels.
  const std::int64_t span =
      x == nullptr ? columns : x->advance(columns - 1) + x->taps + ::image::resampled_lines - 1;
  return round_up(span, columns / 2);
}

JobRequest resample_request(const Resizing& resizing, const Shape& shape, Border border) {
  const std::int64_t pitch = tile_pitch(resizing, shape, border);
  JobRequest request{.constants = {{"PITCH", pitch}}};
  int axis = static_cast<int>(shape.size());
  for (const char* name : {"TAPS_X", "TAPS_Y", "TAPS_Z"}) {
    const AxisTable* pass = resizing.pass_along(--axis);
    request.constants.emplace_back(name, pitch > 0 && pass != nullptr ? pass->taps : 0);
  }
  // The bands that take each element. Along the last axis, threads share their loads in any variant.
  std::int64_t overlap = 0;
  for (const AxisTable& pass : resizing.passes) {
    if (pass.axis + 1 < std::ssize(shape))
      overlap = std::max(overlap, pass.taps * pass.size / resizing.image_shape[pass.axis]);
  }
  request.facts = {
      {"elements", element_count(shape)}, {"overlap", overlap}, {"work_bytes", size_of(resizing.work)}};
  return request;
}

}  // namespace
}  // namespace geometry

Plan plan_resize(Step& step) {
  const ArraySpec& image = step.input("image");
  const Shape shape = geometry::resized_shape(step);
  const int order = geometry::order_of(step);
  const std::vector<double> sigmas = geometry::smoothing_of(step, shape, order);
  const Border border = geometry::padding_of(step);
  const bool picks = order == 0 && std::ranges::max(sigmas) == 0;

  Plan plan{.outputs = {{"result", image}}, .sharing = Sharing::parallel};
  ArraySpec& result = plan.outputs["result"];
  result.dtype = given_dtype(step).value_or(order == 0 ? image.dtype : real_type_for(image.dtype));
  const auto resizing = std::make_shared<geometry::Resizing>();
  resizing->image_shape = image.shape();
  resizing->real = real_type_for(result.dtype == DType::float64 ? result.dtype : image.dtype);
  resizing->work = picks ? image.dtype : resizing->real;
  resizing->clips = step.param("clip").as_bool() && step.has_input("min") && step.has_input("max");

  for (int axis = 0; axis < image.rank(); ++axis) {
    const std::int64_t extent = image.axes[axis].size;
    const double ratio = static_cast<double>(extent) / static_cast<double>(shape[axis]);
    geometry::regrid(result, axis, shape[axis], (ratio - 1) / 2, ratio);
    Split split{.axes = {{"image", axis}, {"result", axis}}};
    // An image that keeps its shape still needs one pass, which copies it.
    const bool is_changed = shape[axis] != extent || sigmas[axis] > 0;
    if (is_changed || (axis + 1 == image.rank() && resizing->passes.empty())) {
      const geometry::Resampling resampling{extent,       shape[axis], shape[axis] == extent ? 0 : order,
                                            sigmas[axis], border,      resizing->real == DType::float64};
      split.reach = resizing->passes.emplace_back(axis, resampling, geometry::cval_of(step)).reach();
      if (border == Border::wrap && !picks) continue;
    }
    plan.splits.push_back(std::move(split));
    resizing->split_axes.push_back(axis);
  }
  geometry::order_passes(*resizing);

  JobRequest request = geometry::resample_request(*resizing, shape, border);
  request.constants.emplace_back("PICKS", picks);
  for (const auto& [name, dtype] : {std::pair{"ELEMENT", image.dtype},
                                    {"WORK", resizing->work},
                                    {"REAL", resizing->real},
                                    {"RESULT", result.dtype}})
    request.constants.emplace_back(name, kernel_type_of(dtype));
  const Value::Map macros = step.use("resample", request);
  resizing->is_tiled = *find(macros, "KERNEL") == Value("tiles");
  plan.scratch_bytes = [resizing](int split, std::int64_t max_items) {
    return resizing->scratch_bytes(split, max_items);
  };
  plan.start = [resizing](Context& context) { return geometry::start_resizing(context, resizing); };
  return plan;
}

}  // namespace kiln::image
