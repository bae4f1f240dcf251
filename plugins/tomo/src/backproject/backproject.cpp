#include <kiln/sizes.hpp>

#include "backproject/backproject.hpp"

#include "backproject/back_projector.hpp"
#include "common/axes.hpp"
#include "common/counting_task.hpp"
#include "volume/mask.hpp"

namespace kiln::tomo {
namespace {

class BackprojectTask : public CountingTask {
 public:
  BackprojectTask(Context& context, const BackProjector::Setup& setup,
                  const std::optional<CircularMask>& mask)
      : context_(context),
        mask_(mask),
        projector_(context, setup, slab_capacity(context.split(), context.max_items(), setup.rows)) {
    keep_counts_of(projector_);
  }

  void run(const Slab& slab) override {
    const ArrayView& sinogram = slab.input("sinogram");
    if (projector_.peaks() != nullptr) find_peaks(sinogram);
    const ArrayView& volume = slab.output("volume");
    const double radius = mask_ ? mask_->radius(static_cast<double>(volume.shape[2])) : 0;
    projector_.apply(sinogram.as<float>(), slab, radius);
    if (mask_) mask_->apply(context_, volume, volume, radius);
  }

  void finish(const Slab& /*whole_ports*/) override { projector_.finish(); }

 private:
  void find_peaks(const ArrayView& sinogram) {
    const std::int64_t rows = sinogram.shape[row_axis];
    context_.fill(projector_.peaks(), 0, rows * sizeof(float));
    context_.launch("slice_peaks", {{"sinogram", sinogram.data},
                                    {"peaks", projector_.peaks()},
                                    {"angles", sinogram.shape[angle_axis]},
                                    {"rows", rows},
                                    {"columns", static_cast<int>(sinogram.shape[column_axis])}});
  }

  Context& context_;
  std::optional<CircularMask> mask_;
  BackProjector projector_;
};

}  // namespace

Plan plan_backproject(Step& step) {
  const BackProjector::Setup setup = BackProjector::declare(step);
  if (setup.stores_halves) step.use("slice_peaks");
  warn_of_angles(step, radians_of(step.input("sinogram")), period_of(/*half_acquisition=*/false));
  const std::optional<CircularMask> mask = CircularMask::declare(step);
  Plan plan = BackProjector::plan(step, setup);
  if (mask) mask->note(plan.outputs.at("volume"));
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return BackProjector::scratch_bytes(setup, slab_capacity(split, max_items, setup.rows));
  };
  plan.start = [=](Context& context) { return std::make_unique<BackprojectTask>(context, setup, mask); };
  return plan;
}

}  // namespace kiln::tomo
