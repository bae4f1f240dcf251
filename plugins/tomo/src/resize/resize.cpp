#include "resize/resize.hpp"

#include <array>
#include <kiln/error.hpp>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "common/axes.hpp"
#include "common/region.hpp"

namespace kiln::tomo {
namespace {

/// A stack may have a type of its own, so each has its own job.
struct ResizedStack {
  const char* port;
  const char* job;
};
constexpr std::array<ResizedStack, 3> resized_stacks = {
    {{"projections", "resize_projections"}, {"flats", "resize_flats"}, {"darks", "resize_darks"}}};

/// `count` bins of `bin` pixels, from the pixel `first` on.
struct Bins {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t bin = 1;

  [[nodiscard]] Axis of(Axis axis) const {
    axis.size = count;
    if (axis.spacing) *axis.spacing *= static_cast<double>(bin);
    const std::vector<double> positions = std::exchange(axis.coordinates, {});
    for (std::int64_t i = 0; i < count && !positions.empty(); ++i) {
      const auto begin = positions.begin() + first + i * bin;
      axis.coordinates.push_back(std::accumulate(begin, begin + bin, 0.0) / static_cast<double>(bin));
    }
    return axis;
  }
};

class ResizeTask : public Task {
 public:
  ResizeTask(Context& context, Bins rows, Bins columns, bool references_are_cut)
      : context_(context), rows_(rows), columns_(columns), references_are_cut_(references_are_cut) {}

  void run(const Slab& slab) override {
    resize(slab, resized_stacks[0]);
    if (references_are_cut_ || !has_begun_) resize_references(slab);
    has_begun_ = true;
  }

  void finish(const Slab& whole_ports) override {
    if (!has_begun_) resize_references(whole_ports);
  }

 private:
  void resize_references(const Slab& slab) {
    resize(slab, resized_stacks[1]);
    resize(slab, resized_stacks[2]);
  }

  void resize(const Slab& slab, const ResizedStack& stack) {
    if (!slab.outputs.contains(stack.port) || slab.output(stack.port).elements() == 0) return;
    const ArrayView& in = slab.input(stack.port);
    const ArrayView& out = slab.output(stack.port);
    const std::int64_t pitch = in.shape.back();
    context_.launch(stack.job, {{"samples", in.data},
                                {"results", out.data},
                                {"first_pixel", rows_.first * pitch + columns_.first},
                                {"frame_pixels", in.elements() / in.shape[0]},
                                {"pitch", pitch},
                                {"frames", out.shape[0]},
                                {"rows", static_cast<int>(out.shape[row_axis])},
                                {"width", static_cast<int>(out.shape[column_axis])}});
  }

  Context& context_;
  Bins rows_;
  Bins columns_;
  bool references_are_cut_;
  bool has_begun_ = false;
};

/// The projections' own rows and columns, whether or not the rows come in groups.
ArraySpec ungrouped(ArraySpec stack) {
  if (stack.rank() == 3) return stack;
  Axis& rows = stack.axes[row_axis];
  const Axis& group = stack.axes[row_axis + 1];
  rows = {rows.name, rows.size * group.size, group.spacing, group.unit};
  stack.axes.erase(stack.axes.begin() + row_axis + 1);
  return stack;
}

/// Where one side of a pixel is known the other is taken to be equal, which unequal bins would make false.
void assume_square_pixels(Axis& unknown, const Axis& other) {
  if (unknown.spacing || !other.spacing) return;
  unknown.spacing = other.spacing;
  unknown.unit = other.unit;
}

Plan plan_resize(Step& step, Bins rows, Bins columns, std::optional<DType> result_type) {
  const ArraySpec& projections = step.input("projections");
  Plan plan;
  plan.sharing = Sharing::parallel;
  Split along_rows;
  for (const ResizedStack& stack : resized_stacks) {
    const bool is_given = step.has_input(stack.port);
    const ArraySpec& input = is_given ? step.input(stack.port) : projections;
    check_same_frames(stack.port, input, projections);
    ArraySpec& output = plan.outputs[stack.port] = ungrouped(input);
    if (rows.bin != columns.bin) {
      assume_square_pixels(output.axes[row_axis], output.axes[column_axis]);
      assume_square_pixels(output.axes[column_axis], output.axes[row_axis]);
    }
    output.dtype = result_type.value_or(input.dtype);
    output.affine.reset();
    output.axes = {is_given ? output.axes[0] : Axis{"frame", 0}, rows.of(output.axes[row_axis]),
                   columns.of(output.axes[column_axis])};
    along_rows.axes[stack.port] = row_axis;
    if (!is_given) continue;
    step.use(stack.job, {.constants = {{"SAMPLE_TYPE", kernel_type_of(input.dtype)},
                                       {"RESULT_TYPE", kernel_type_of(output.dtype)},
                                       {"BIN_ROWS", rows.bin},
                                       {"BIN_COLUMNS", columns.bin}}});
  }

  const bool keeps_row_axis = rows.count == projections.axes[row_axis].size;
  if (keeps_row_axis) plan.splits.push_back(along_rows);
  plan.splits.push_back({.axes = {{"projections", angle_axis}}, .early_outputs = {"flats", "darks"}});
  plan.start = [=](Context& context) {
    return std::make_unique<ResizeTask>(context, rows, columns, keeps_row_axis && context.split() == 0);
  };
  return plan;
}

}  // namespace

Plan plan_crop(Step& step) {
  const auto kept = [&](const char* param, int axis) {
    const Range range =
        range_from_param(step, param, step.input("projections").axes[axis].size, "the projections");
    return Bins{range.begin, range.size()};
  };
  return plan_resize(step, kept("rows", row_axis), kept("columns", column_axis), std::nullopt);
}

Plan plan_bin(Step& step) {
  const ArraySpec& projections = step.input("projections");
  const Value& given = step.param("factor");
  const Value::List factors = given.is_list() ? given.as_list() : Value::List(2, given);
  if (factors.size() != 2) step.refuse_param("factor", "expected one number, or two as [rows, columns]");
  if (const std::int64_t group = projections.axes[row_axis + 1].size;
      projections.rank() == 4 && group != factors[0].as_int()) {
    step.refuse_param(
        "factor", fmt::format("the projections come in groups of {0} rows, so a bin must have {0}", group));
  }
  const auto binned = [&](const char* what, int axis) {
    const std::int64_t bin = factors[axis - row_axis].as_int();
    return Bins{0, whole_bins(step, "factor", bin, ungrouped(projections).axes[axis].size, what), bin};
  };
  const Bins rows = binned("rows", row_axis);
  return plan_resize(step, rows, binned("columns", column_axis), DType::float32);
}

}  // namespace kiln::tomo
