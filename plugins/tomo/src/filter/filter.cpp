#include <kiln/sizes.hpp>

#include "filter/filter.hpp"

#include "common/axes.hpp"
#include "common/counting_task.hpp"
#include "filter/row_filter.hpp"

namespace kiln::tomo {
namespace {

class FilterTask : public CountingTask {
 public:
  FilterTask(Context& context, const RowFilter::Setup& setup, std::int64_t rows)
      : filter_(context, setup, slab_capacity(context.split(), context.max_items(), rows)) {
    keep_counts_of(filter_);
  }

  void run(const Slab& slab) override { filter_.apply(slab, slab.output("filtered").as<float>()); }

  void finish(const Slab& /*whole_ports*/) override { filter_.finish(); }

 private:
  RowFilter filter_;
};

}  // namespace

Plan plan_filter(Step& step) {
  const ArraySpec& sinogram = step.input("sinogram");
  const RowFilter::Setup setup = RowFilter::declare(step, sinogram);
  const std::int64_t rows = sinogram.axes[row_axis].size;

  Plan plan;
  plan.outputs["filtered"] = sinogram;
  plan.outputs["filtered"].dtype = DType::float32;
  plan.splits = {{.axes = {{"sinogram", row_axis}, {"filtered", row_axis}}}};
  Calibrator::cut_by_row(step, plan.splits[0]);
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return RowFilter::scratch_bytes(setup, slab_capacity(split, max_items, rows));
  };
  plan.start = [=](Context& context) { return std::make_unique<FilterTask>(context, setup, rows); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::tomo
