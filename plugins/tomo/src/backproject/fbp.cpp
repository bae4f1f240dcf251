#include <kiln/sizes.hpp>

#include "backproject/backproject.hpp"
#include "backproject/reconstructor.hpp"
#include "common/counting_task.hpp"

namespace kiln::tomo {
namespace {

class FbpTask : public CountingTask {
 public:
  FbpTask(Context& context, const Reconstructor::Setup& setup)
      : reconstructor_(context, setup,
                       slab_capacity(context.split(), context.max_items(), setup.projector.rows)) {
    keep_counts_of(reconstructor_);
  }

  void run(const Slab& slab) override { reconstructor_.apply(slab); }

  void finish(const Slab& /*whole_ports*/) override { reconstructor_.finish(); }

 private:
  Reconstructor reconstructor_;
};

}  // namespace

Plan plan_fbp(Step& step) {
  const Reconstructor::Setup setup =
      Reconstructor::declare(step, step.input("sinogram"), step.input("center"));
  Plan plan = BackProjector::plan(step, setup.projector);
  if (setup.mask) setup.mask->note(plan.outputs.at("volume"));
  Calibrator::cut_by_row(step, plan.splits[0]);
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return Reconstructor::scratch_bytes(setup, slab_capacity(split, max_items, setup.projector.rows));
  };
  plan.start = [=](Context& context) { return std::make_unique<FbpTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
