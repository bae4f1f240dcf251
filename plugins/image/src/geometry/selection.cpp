#include "geometry/selection.hpp"

#include <algorithm>
#include <kiln/error.hpp>

#include "kernels/geometry/per_axis.cuh"

namespace kiln::image::geometry {
namespace {

// A walk through a slab.
struct Run {
  std::int64_t size, start, step, extent, stride;

  [[nodiscard]] bool is_whole() const { return size == extent && start == 0 && step == 1; }
};

// Makes rows longer by joining the slower axis to one that is taken whole, such as that of colours.
bool join_runs(Run& faster, const Run& slower, Border border) {
  const bool has_border = slower.start < 0 || slower.start + slower.size > slower.extent;
  if (!faster.is_whole() || slower.step != 1 || slower.stride != faster.extent * faster.stride ||
      (has_border && border != Border::constant))
    return false;
  faster = {slower.size * faster.size, slower.start * faster.size, 1, slower.extent * faster.size,
            faster.stride};
  return true;
}

class GatherTask : public Task {
 public:
  GatherTask(Context& context, Selection selection, Shape extents)
      : context_(context), selection_(std::move(selection)), extents_(std::move(extents)) {}

  void run(const Slab& slab) override {
    const ArrayView& image = slab.input("image");
    const ArrayView& result = slab.output("result");
    if (result.elements() == 0) return;
    const Shape strides = strides_of(image.shape);
    std::vector<Run> runs;  // The fastest first.
    std::int64_t origin = 0;
    for (std::size_t axis = selection_.walks.size(); axis-- > 0;) {
      const Walk& walk = selection_.walks[axis];
      const Run run{result.shape[axis], walk.start + walk.step * result.offset[axis], walk.step,
                    extents_[walk.source], strides[walk.source]};
      if (runs.empty() || !join_runs(runs.back(), run, selection_.border)) runs.push_back(run);
      origin -= image.offset[walk.source] * run.stride;
    }
    const auto each = [&](std::int64_t Run::*member) {
      ::image::PerAxis numbers{};
      std::ranges::transform(runs, numbers.of, member);
      return numbers;
    };
    // Only padding leaves the image, and its step is 1.
    const Run& row = runs[0];
    const auto column_of = [&](std::int64_t index) {
      return std::clamp<std::int64_t>(index - row.start, 0, row.size);
    };
    const Range inside = row.step == 1 ? Range{column_of(0), column_of(row.extent)} : Range{0, row.size};
    context_.launch("gather", {{"image", image.data},
                               {"result", result.data},
                               {"rows", result.elements() / row.size},
                               {"columns", row.size},
                               {"rank", static_cast<int>(runs.size())},
                               {"sizes", each(&Run::size)},
                               {"starts", each(&Run::start)},
                               {"steps", each(&Run::step)},
                               {"extents", each(&Run::extent)},
                               {"strides", each(&Run::stride)},
                               {"inside_begin", inside.begin},
                               {"inside_end", inside.end},
                               {"origin", origin},
                               {"border", selection_.border},
                               {"cval", selection_.cval}});
  }

 private:
  Context& context_;
  Selection selection_;
  Shape extents_;
};

Reach reach_of(const Walk& walk, std::int64_t extent, Border border) {
  const auto needs = [=](Range items) {
    const std::int64_t first = walk.start + walk.step * items.begin;
    const std::int64_t last = walk.start + walk.step * (items.end - 1);
    return covering({std::min(first, last), std::max(first, last) + 1}, extent, border);
  };
  return {needs, [=](std::int64_t items) { return std::min((items - 1) * std::abs(walk.step) + 1, extent); }};
}

// An affine describes the first three axes.
void reorder_affine(Step& step, ArraySpec& result, const std::vector<Walk>& walks) {
  const std::array<double, 16> before = result.affine.value();
  for (std::size_t axis = 0; axis < std::min<std::size_t>(walks.size(), 3); ++axis) {
    if (walks[axis].source >= 3) {
      step.warn("the affine is dropped, since the axes that it describes are no longer the first three");
      result.affine.reset();
      return;
    }
    for (std::size_t row = 0; row < 3; ++row)
      (*result.affine)[4 * row + axis] = before[4 * row + walks[axis].source];
  }
}

}  // namespace

Plan plan_outline(Step& step, const Selection& selection) {
  const ArraySpec& image = step.input("image");
  ArraySpec result = image;
  if (result.affine) reorder_affine(step, result, selection.walks);
  std::vector<Split> splits;
  for (int axis = 0; axis < image.rank(); ++axis) {
    const Walk& walk = selection.walks[axis];
    const std::int64_t extent = image.axes[walk.source].size;
    result.axes[axis] = image.axes[walk.source];
    regrid(result, axis, walk.size, static_cast<double>(walk.start), static_cast<double>(walk.step));
    const bool is_changed = walk.size != extent || walk.start != 0 || walk.step != 1;
    if (is_changed && selection.border == Border::wrap) continue;
    Split& split = splits.emplace_back(Split{.axes = {{"image", walk.source}, {"result", axis}}});
    if (is_changed) split.reach = reach_of(walk, extent, selection.border);
  }
  // Files are read and written fastest along their slowest axes.
  std::ranges::stable_sort(
      splits, {}, [](const Split& split) { return split.axes.at("image") + split.axes.at("result"); });
  return {.outputs = {{"result", result}}, .splits = splits, .sharing = Sharing::parallel};
}

Plan plan_gather(Step& step, const Selection& selection) {
  const ArraySpec& image = step.input("image");
  Plan plan = plan_outline(step, selection);
  step.use("gather", {.constants = {{"ELEMENT", kernel_type_of(image.dtype)}},
                      .facts = {{"elements", plan.outputs.at("result").elements()},
                                {"element_bytes", size_of(image.dtype)}}});
  plan.start = [selection, extents = image.shape()](Context& context) {
    return std::make_unique<GatherTask>(context, selection, extents);
  };
  return plan;
}

}  // namespace kiln::image::geometry
