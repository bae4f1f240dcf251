#include <algorithm>
#include <kiln/error.hpp>

#include "common/types.hpp"
#include "geometry/axes.hpp"
#include "kernels/geometry/per_axis.cuh"
#include "operations.hpp"
#include "points/interval.hpp"

namespace kiln::image {
namespace geometry {
namespace {

constexpr int binned_axes = 4;

struct Binning {
  // The kernel's axis for each of the image's. Neighbours that are not binned share one.
  std::vector<int> slots;
  bool pads = false;
  double cval = 0;
};

class BinTask : public Task {
 public:
  BinTask(Context& context, Binning binning) : context_(context), binning_(std::move(binning)) {}

  void run(const Slab& slab) override {
    const ArrayView& image = slab.input("image");
    const ArrayView& result = slab.output("result");
    if (result.elements() == 0) return;
    const ::image::PerAxis sizes = merged(result.shape);
    const std::int64_t columns = sizes.of[binned_axes - 1];
    context_.launch("bin", {{"image", image.data},
                            {"result", result.data},
                            {"rows", result.elements() / columns},
                            {"columns", columns},
                            {"extents", merged(image.shape)},
                            {"sizes", sizes},
                            {"pads", binning_.pads},
                            {"cval", binning_.cval},
                            {"bytes", image.bytes() + result.bytes()}});
  }

 private:
  [[nodiscard]] ::image::PerAxis merged(const Shape& shape) const {
    ::image::PerAxis sizes{{1, 1, 1, 1}};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) sizes.of[binning_.slots[axis]] *= shape[axis];
    return sizes;
  }

  Context& context_;
  Binning binning_;
};

std::vector<int> slots_of(const Step& step, const Shape& factors) {
  std::vector<int> slots(factors.size(), binned_axes - 1);
  for (std::size_t axis = factors.size() - 1; axis > 0; --axis)
    slots[axis - 1] = slots[axis] - (factors[axis] == 1 && factors[axis - 1] == 1 ? 0 : 1);
  if (slots[0] < 0)
    step.refuse_param("factor", "these are too many axes for one step; bin some of them in a second");
  return slots;
}

// The type that a bin is reduced in, and the result's.
std::pair<DType, DType> bin_types(DType element, const std::string& func, std::int64_t bin_size) {
  if (func == "min" || func == "max") return {element == DType::float16 ? DType::float32 : element, element};
  if (is_floating(element)) return {DType::float64, real_type_for(element)};
  const points::Interval values = points::Interval::of(element);
  const points::Interval sums{values.low * bin_size, values.high * bin_size};
  if (func == "mean")
    return {size_of(element) == 8 ? DType::float64 : sums.working_type(), real_type_for(element)};
  return {sums.working_type(), values.low == 0 && element != DType::boolean ? DType::uint64 : DType::int64};
}

Split bin_split(int axis, std::int64_t factor, std::int64_t extent) {
  Split split{.axes = {{"image", axis}, {"result", axis}}};
  if (factor == 1) return split;
  split.reach = Reach{[=](Range items) {
                        return Range{items.begin * factor, std::min(items.end * factor, extent)};
                      },
                      [=](std::int64_t items) { return std::min(items * factor, extent); }};
  return split;
}

}  // namespace
}  // namespace geometry

Plan plan_bin(Step& step) {
  const ArraySpec& image = step.input("image");
  const std::string& remainder = step.param("remainder").as_string();
  const std::string& func = step.param("func").as_string();
  Plan plan{.outputs = {{"result", image}}, .sharing = Sharing::parallel};
  ArraySpec& result = plan.outputs["result"];
  const auto factors = per_axis_param(step, "factor", image.rank()).as<Shape>();
  const geometry::Binning binning{geometry::slots_of(step, factors), remainder == "pad",
                                  geometry::padding_value_of(step)};

  JobRequest request{
      .constants = {{"FUNC", func}, {"FACTOR_0", 1}, {"FACTOR_1", 1}, {"FACTOR_2", 1}, {"FACTOR_3", 1}},
      .facts = {{"elements", image.elements()}, {"element_bytes", size_of(image.dtype)}}};
  std::int64_t columns = 1;
  for (int axis = 0; axis < image.rank(); ++axis) {
    const std::int64_t extent = image.axes[axis].size;
    const std::int64_t factor = factors[axis];
    if (remainder == "trim" && extent < factor)
      step.refuse_param("factor",
                        fmt::format("axis {} of {} fills no bin of {}", axis, image.to_string(), factor));
    geometry::regrid(result, axis, remainder == "trim" ? extent / factor : ceil_div(extent, factor),
                     static_cast<double>(factor - 1) / 2, static_cast<double>(factor));
    plan.splits.push_back(geometry::bin_split(axis, factor, extent));
    set(request.constants, fmt::format("FACTOR_{}", binning.slots[axis]), factor);
    if (binning.slots[axis] == geometry::binned_axes - 1) columns *= result.axes[axis].size;
  }
  request.facts.emplace_back("columns", columns);

  const auto [total, usual] = geometry::bin_types(image.dtype, func, element_count(factors));
  result.dtype = given_dtype(step).value_or(usual);
  for (const auto& [name, dtype] :
       {std::pair{"ELEMENT", image.dtype}, {"TOTAL", total}, {"RESULT", result.dtype}})
    request.constants.emplace_back(name, kernel_type_of(dtype));
  step.use("bin", request);
  plan.start = [binning](Context& context) { return std::make_unique<geometry::BinTask>(context, binning); };
  return plan;
}

}  // namespace kiln::image
