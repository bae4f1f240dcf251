#include <kiln/sizes.hpp>
#include <utility>

#include "common/axes.hpp"
#include "common/counting_task.hpp"
#include "correct/calibrator.hpp"
#include "correct/correct.hpp"
#include "correct/normalizer.hpp"

namespace kiln::tomo {
namespace {

/// Indices into `Plan::splits`.
constexpr int by_row = 0;
constexpr int by_angle = 1;

struct Setup {
  Calibrator::Setup frames;
  std::int64_t rows = 0;
  bool clip = false;

  [[nodiscard]] std::int64_t max_rows(int split, std::int64_t max_items) const {
    return split == by_row ? max_items : rows;
  }
};

class FlatFieldTask : public CountingTask {
 public:
  FlatFieldTask(Context& context, const Setup& setup)
      : context_(context),
        calibrator_(context, setup.frames, setup.max_rows(context.split(), context.max_items())),
        normalizer_(context, setup.clip) {
    keep_counts_of(calibrator_);
    keep_counts_of(normalizer_);
  }

  void run(const Slab& slab) override {
    const ArrayView& projections = slab.input("projections");
    const std::int64_t rows = projections.shape[row_axis];
    const bool cut_by_row = context_.split() == by_row;
    if (cut_by_row) {
      calibrator_.update(slab, owned_items(context_, slab, rows));
    } else if (!std::exchange(calibrated_, true)) {
      // Every task averages the same frames, so only the one with the first projection counts their flaws.
      calibrator_.update(slab, {0, slab.owned.begin == 0 ? rows : 0});
    }
    normalizer_.apply(slab, cut_by_row ? row_axis : angle_axis, projections, calibrator_.calibration(),
                      rows * projections.shape[column_axis], slab.output("corrected").as<float>());
  }

  void finish(const Slab& /*whole_ports*/) override {
    calibrator_.finish();
    normalizer_.finish();
  }

 private:
  Context& context_;
  Calibrator calibrator_;
  Normalizer normalizer_;
  bool calibrated_ = false;
};

}  // namespace

Plan plan_flat_field(Step& step) {
  const ArraySpec& projections = step.input("projections");
  const Setup setup{.frames = Calibrator::declare(step, projections),
                    .rows = projections.axes[row_axis].size,
                    .clip = step.param("clip").as_bool()};
  Normalizer::declare(step, projections, step.param("log").as_bool());

  Plan plan;
  plan.sharing = Sharing::parallel;
  plan.outputs["corrected"] = projections;
  plan.outputs["corrected"].dtype = DType::float32;
  plan.splits.resize(2);
  plan.splits[by_row].axes = {{"projections", row_axis}, {"corrected", row_axis}};
  Calibrator::cut_by_row(step, plan.splits[by_row]);
  plan.splits[by_angle].axes = {{"projections", angle_axis}, {"corrected", angle_axis}};
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return Calibrator::scratch_bytes(setup.frames, setup.max_rows(split, max_items)) +
           RepairCounters::scratch_bytes;
  };
  plan.start = [=](Context& context) { return std::make_unique<FlatFieldTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
