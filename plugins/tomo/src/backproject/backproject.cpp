#include "backproject/backproject.hpp"

#include "backproject/back_projector.hpp"
#include "common/slabs.hpp"

namespace kiln::tomo {
namespace {

class BackprojectTask : public Task {
 public:
  BackprojectTask(Context& context, const BackProjector::Setup& setup)
      : projector_(context, setup, slab_capacity(context.split(), context.max_items(), setup.rows)) {}

  void run(const Slab& slab) override { projector_.apply(slab.input("sinogram").as<float>(), slab); }
  void finish(const Slab& /*whole_ports*/) override { projector_.finish(); }

 private:
  BackProjector projector_;
};

}  // namespace

Plan plan_backproject(Step& step) {
  const BackProjector::Setup setup = BackProjector::declare(step);
  Plan plan = BackProjector::plan(step, setup);
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return BackProjector::scratch_bytes(setup, slab_capacity(split, max_items, setup.rows));
  };
  plan.start = [=](Context& context) { return std::make_unique<BackprojectTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
