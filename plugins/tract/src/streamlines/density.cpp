#include <kiln/device_state.hpp>
#include <kiln/error.hpp>

#include "common/streamlines.hpp"
#include "streamlines/launch.hpp"
#include "streamlines/operations.hpp"

namespace kiln::tract {
namespace {

class DensityTask : public Task {
 public:
  DensityTask(Context& context, const Grid& grid) : context_(context), map_(map_onto(grid, Affine())) {}

  void run(const Slab& slab) override {
    launch_over(context_, "density", slab.ragged_input("streamlines"),
                {{"map", map_}, {"density", counts(slab)}});
  }

  State save(const Slab& whole_ports) override {
    State state;
    save_memory(context_, state, "density", counts(whole_ports), whole_ports.output("density").bytes());
    return state;
  }

  void restore(const State& state, const Slab& whole_ports) override {
    merge_memory<std::uint32_t>(context_, state, "density", counts(whole_ports),
                                whole_ports.output("density").bytes());
  }

  void finish(const Slab& whole_ports) override { counts(whole_ports); }

 private:
  /// Cleared on first use, which need not be in `run`.
  void* counts(const Slab& slab) {
    const ArrayView& density = slab.output("density");
    if (!is_cleared_) context_.fill(density.data, 0, density.bytes());
    is_cleared_ = true;
    return density.data;
  }

  Context& context_;
  GridMap map_;
  bool is_cleared_ = false;
};

}  // namespace

Plan plan_density(Step& step) {
  const Grid grid = map_grid(step);
  // The kernel's sets keep the top bit of a voxel's index for themselves.
  if (grid.voxels() >= INT32_MAX) refuse("a grid of {} voxels is too large for a density map", grid.voxels());
  step.use("density");

  Plan plan;
  plan.outputs["density"] = grid.spec(DType::uint32);
  plan.splits = {{.axes = {{"streamlines", 0}}}};
  plan.sharing = Sharing::parallel;
  plan.start = [=](Context& context) { return std::make_unique<DensityTask>(context, grid); };
  return plan;
}

}  // namespace kiln::tract
