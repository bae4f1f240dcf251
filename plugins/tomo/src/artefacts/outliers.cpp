#include <array>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>
#include <string>

#include "artefacts/artefacts.hpp"
#include "common/axes.hpp"
#include "common/counters.hpp"
#include "common/counting_task.hpp"
#include "kernels/outlier_frames.cuh"

namespace kiln::tomo {
namespace outliers {
namespace {

/// Indices into `Plan::splits`.
constexpr int by_row = 0;
constexpr int by_angle = 1;

/// A stack of frames. Each has its own job, as their types may differ, and a count of the same name.
struct Stack {
  const char* port;
  const char* job;
  const char* witness;  ///< The stack whose first frame tells hot pixels from zingers.
};
constexpr std::array<Stack, 3> stacks = {{{"projections", "outliers", "darks"},
                                          {"flats", "flat_outliers", "darks"},
                                          {"darks", "dark_outliers", "flats"}}};

std::vector<RepairCounters::Kind> counter_kinds() {
  std::vector<RepairCounters::Kind> kinds;
  kinds.reserve(stacks.size());
  for (const Stack& stack : stacks) kinds.push_back({stack.job, ""});
  return kinds;
}

/// Rows may come in groups, for tomo.bin. They then lie in memory as they do without, but slabs count groups.
std::int64_t rows_in_group(const Shape& stack) { return stack.size() == 4 ? stack[row_axis + 1] : 1; }

class OutlierTask : public CountingTask {
 public:
  OutlierTask(Context& context, int height, double threshold)
      : context_(context), height_(height), threshold_(threshold), counters_(context, counter_kinds()) {
    keep_counts_of(counters_);
  }

  void run(const Slab& slab) override {
    const Shape& shape = slab.output("projections").shape;
    const Range all{0, std::numeric_limits<int>::max()};
    const Range owned = owned_items(context_, slab, shape[row_axis]);
    if (context_.split() != by_angle) {
      const Range owned_rows{owned.begin * rows_in_group(shape), owned.end * rows_in_group(shape)};
      for (std::size_t i = 0; i < stacks.size(); ++i) clean(slab, i, all, owned_rows);
      return;
    }
    clean(slab, 0, owned, all);
    if (has_cleaned_references_) return;
    // Every task needs the flats and darks, but only one may count them.
    const Range counted = slab.owned.begin == 0 ? all : Range{};
    for (std::size_t i = 1; i < stacks.size(); ++i) clean(slab, i, counted, all);
    has_cleaned_references_ = true;
  }

  void finish(const Slab& /*whole_ports*/) override { counters_.report(); }

 private:
  void clean(const Slab& slab, std::size_t index, Range counted_frames, Range counted_rows) {
    const auto [port, job, witness] = stacks[index];
    if (!slab.outputs.contains(port) || slab.output(port).elements() == 0) return;
    const ArrayView& input = slab.input(port);
    const ArrayView& output = slab.output(port);
    const bool has_witness = slab.inputs.contains(witness) && slab.input(witness).elements() > 0;
    const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
    const std::int64_t group = rows_in_group(output.shape);
    const ::tomo::OutlierFrames frames{.height = height_,
                                       .columns = narrow(output.shape.back()),
                                       .first_input_row = narrow(input.offset[row_axis] * group),
                                       .input_rows = narrow(input.shape[row_axis] * group),
                                       .first_row = narrow(output.offset[row_axis] * group),
                                       .rows = narrow(output.shape[row_axis] * group),
                                       .counted_frame_begin = narrow(counted_frames.begin),
                                       .counted_frame_end = narrow(counted_frames.end),
                                       .counted_row_begin = narrow(counted_rows.begin),
                                       .counted_row_end = narrow(counted_rows.end)};
    context_.launch(job, {{"frames", frames},
                          {"samples", input.data},
                          {"witness", has_witness ? slab.input(witness).data : nullptr},
                          {"results", output.data},
                          {"threshold", threshold_},
                          {"counter", counters_.buffer().as<std::uint64_t>() + index},
                          {"count", output.shape[angle_axis]},
                          {"rows", frames.rows}});
  }

  Context& context_;
  int height_;
  double threshold_;
  RepairCounters counters_;
  bool has_cleaned_references_ = false;
};

/// Declares the stack's job, and returns what its output is.
ArraySpec declare(Step& step, const Stack& stack) {
  const ArraySpec& projections = step.input("projections");
  Shape shape = projections.shape();
  shape[0] = 0;
  if (!step.has_input(stack.port)) return ArraySpec::of(projections.dtype, shape);
  const ArraySpec& frames = step.input(stack.port);
  check_same_frames(stack.port, frames, projections);
  const DType witness = step.has_input(stack.witness) ? step.input(stack.witness).dtype : frames.dtype;
  step.use(stack.job, {.constants = {{"SAMPLE_TYPE", kernel_type_of(frames.dtype)},
                                     {"WITNESS_TYPE", kernel_type_of(witness)},
                                     {"SIDE", step.param("size")},
                                     {"BOTH_SIGNS", step.param("sign").as_string() == "both"},
                                     {"AUTOMATIC", step.param("threshold").is_string()}},
                       .facts = {{"columns", shape.back()}, {"sample_bytes", size_of(frames.dtype)}}});
  return frames;
}

}  // namespace
}  // namespace outliers

Plan plan_outliers(Step& step) {
  const ArraySpec& projections = step.input("projections");
  const std::int64_t group = outliers::rows_in_group(projections.shape());
  const std::int64_t rows = projections.axes[row_axis].size * group;
  const std::int64_t columns = projections.axes.back().size;
  const std::int64_t side = step.param("size").as_int();
  const Value& given = step.param("threshold");
  if (projections.elements() == 0) refuse("the input is empty: {}", projections.to_string());
  if (rows * columns > std::int64_t{1} << 29) refuse("the frames are too large: {}", projections.to_string());
  if (side % 2 == 0) step.refuse_param("size", fmt::format("'size' must be odd, not {}", side));
  if (given.is_string() && std::min(rows, columns) == 1) {
    step.warn(
        "frames of one row or column cannot tell a zinger from a line, so none is replaced; give a "
        "'threshold'");
  }

  Plan plan;
  plan.splits.resize(2);
  plan.splits[outliers::by_row].halo = ceil_div(side / 2, group);
  plan.splits[outliers::by_row].granule =
      ceil_div(std::int64_t{16}, group);  // Whole patches, and a halo that adds little.
  plan.splits[outliers::by_angle].axes = {{"projections", angle_axis}};
  plan.splits[outliers::by_angle].early_outputs = {"flats", "darks"};
  for (const outliers::Stack& stack : outliers::stacks) {
    plan.outputs[stack.port] = outliers::declare(step, stack);
    if (step.has_input(stack.port)) {
      plan.splits[outliers::by_row].axes[stack.port] = row_axis;
    } else {
      plan.splits[outliers::by_row].early_outputs.insert(stack.port);
    }
  }
  plan.scratch_bytes = [](int, std::int64_t) { return RepairCounters::scratch_bytes; };
  plan.start = [rows, threshold = given.is_string() ? 0 : given.as_number()](Context& context) {
    return std::make_unique<outliers::OutlierTask>(context, static_cast<int>(rows), threshold);
  };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::tomo
