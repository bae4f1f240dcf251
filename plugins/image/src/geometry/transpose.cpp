#include <algorithm>
#include <kiln/error.hpp>

#include "geometry/selection.hpp"
#include "kernels/geometry/per_axis.cuh"
#include "operations.hpp"

namespace kiln::image {
namespace geometry {
namespace {

// The result's axis that is the image's fastest.
int fastest_source(const std::vector<Walk>& walks) {
  return static_cast<int>(std::ranges::max_element(walks, {}, &Walk::source) - walks.begin());
}

class TransposeTask : public Task {
 public:
  TransposeTask(Context& context, std::vector<Walk> walks) : context_(context), walks_(std::move(walks)) {}

  void run(const Slab& slab) override {
    const ArrayView& image = slab.input("image");
    const ArrayView& result = slab.output("result");
    if (result.elements() == 0) return;
    const int x = static_cast<int>(walks_.size()) - 1;
    const int y = fastest_source(walks_);
    const auto bytes = static_cast<std::int64_t>(size_of(image.dtype));
    Shape from = strides_of(image.shape);
    Shape to = strides_of(result.shape);
    auto* source = image.as<std::byte>();
    auto* target = result.as<std::byte>();
    ::image::PerAxis sizes{}, from_strides{}, to_strides{};
    for (int axis = x, batch = 0; axis >= 0; --axis) {
      // A flipped axis is walked backwards on the side where it is not the fastest.
      if (walks_[axis].step < 0) {
        std::int64_t& stride = axis == y ? to[axis] : from[walks_[axis].source];
        (axis == y ? target : source) += (result.shape[axis] - 1) * stride * bytes;
        stride = -stride;
      }
      if (axis == x || axis == y) continue;
      sizes.of[batch] = result.shape[axis];
      from_strides.of[batch] = from[walks_[axis].source];
      to_strides.of[batch++] = to[axis];
    }
    context_.launch("transpose", {{"image", source},
                                  {"result", target},
                                  {"x_size", result.shape[x]},
                                  {"y_size", result.shape[y]},
                                  {"x_stride", from[walks_[x].source]},
                                  {"y_stride", to[y]},
                                  {"sizes", sizes},
                                  {"from_strides", from_strides},
                                  {"to_strides", to_strides},
                                  {"planes", result.elements() / (result.shape[x] * result.shape[y])}});
  }

 private:
  Context& context_;
  std::vector<Walk> walks_;
};

std::vector<Walk> transposed_walks(const Step& step) {
  const ArraySpec& image = step.input("image");
  const std::vector<int> flipped = axes_param(step, "flip", image);
  std::vector<int> order = axes_param(step, "axes", image);
  for (int axis = 0; step.param("axes").is_null() && axis < image.rank(); ++axis)
    order.push_back(step.param("flip").is_null() ? image.rank() - 1 - axis : axis);
  if (std::ssize(order) != image.rank())
    step.refuse_param(
        "axes", fmt::format("'axes' must name each of the {} axes of {}", image.rank(), image.to_string()));
  std::vector<Walk> walks;
  for (const int axis : order) {
    const std::int64_t size = image.axes[axis].size;
    walks.push_back(std::ranges::count(flipped, axis) > 0 ? Walk{axis, size, size - 1, -1}
                                                          : Walk{axis, size});
  }
  return walks;
}

}  // namespace
}  // namespace geometry

Plan plan_transpose(Step& step) {
  constexpr std::int64_t least_tiled = 8;
  constexpr std::int64_t line_bytes = 16;
  const std::vector<geometry::Walk> walks = geometry::transposed_walks(step);
  const geometry::Walk& x = walks.back();
  const geometry::Walk& y = walks[geometry::fastest_source(walks)];
  if (x.source == y.source || std::min(x.size, y.size) < least_tiled)
    return geometry::plan_gather(step, {walks});

  const auto bytes = static_cast<std::int64_t>(size_of(step.input("image").dtype));
  Plan plan = geometry::plan_outline(step, {walks});
  for (Split& split : plan.splits) {
    if (split.axes.at("image") == x.source || split.axes.at("image") == y.source) split.granule = line_bytes;
  }
  step.use("transpose",
           {.constants = {{"ELEMENT", fmt::format("uint{}_t", 8 * bytes)}},
            .facts = {{"elements", step.input("image").elements()},
                      {"element_bytes", bytes},
                      {"is_aligned", x.size * bytes % line_bytes == 0 && y.size * bytes % line_bytes == 0}}});
  plan.start = [walks](Context& context) {
    return std::make_unique<geometry::TransposeTask>(context, walks);
  };
  return plan;
}

}  // namespace kiln::image
