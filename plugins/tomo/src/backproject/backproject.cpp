#include <kiln/sizes.hpp>

#include "backproject/backproject.hpp"

#include "backproject/back_projector.hpp"
#include "common/axes.hpp"

namespace kiln::tomo {
namespace {

class BackprojectTask : public Task {
 public:
  BackprojectTask(Context& context, const BackProjector::Setup& setup)
      : context_(context),
        projector_(context, setup, slab_capacity(context.split(), context.max_items(), setup.rows)) {}

  void run(const Slab& slab) override {
    const ArrayView& sinogram = slab.input("sinogram");
    if (projector_.peaks() != nullptr) find_peaks(sinogram);
    projector_.apply(sinogram.as<float>(), slab);
  }

  void finish(const Slab& /*whole_ports*/) override { projector_.finish(); }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    projector_.save(state);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override { projector_.restore(state); }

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
  BackProjector projector_;
};

}  // namespace

Plan plan_backproject(Step& step) {
  const BackProjector::Setup setup = BackProjector::declare(step);
  if (setup.stores_halves) step.use("slice_peaks");
  Plan plan = BackProjector::plan(step, setup);
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return BackProjector::scratch_bytes(setup, slab_capacity(split, max_items, setup.rows));
  };
  plan.start = [=](Context& context) { return std::make_unique<BackprojectTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
