// One draw of the bootstrap at given points, through the kernel that tracks.
#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>

#include "track/finder.hpp"
#include "track/operations.hpp"
#include "track/seeds.hpp"

namespace kiln::tract::track {
namespace {

class BootstrapStepTask : public Task {
 public:
  BootstrapStepTask(Context& context, std::shared_ptr<const FinderPlan> plan)
      : context_(context), plan_(std::move(plan)), finder_(context, *plan_) {}

  void run(const Slab& slab) override {
    const ArrayView& points = slab.input("points");
    const std::int64_t count = points.shape[0];
    const Slots& slots = plan_->slots;
    finder_.prepare(slab);
    const Buffer positions =
        context_.upload(positions_of(points, {0, count}, plan_->source.grid.to_world.inverse()));
    const Buffer draws = upload_draws(slab.input("draws"));
    const Buffer odfs = context_.allocate(count * slots.count() * sizeof(float));
    const Buffer peaks = context_.allocate(count * most_peaks * sizeof(int));
    finder_.launch({}, {},
                   {positions.as<Position>(), draws.as<int>(), odfs.as<float>(), peaks.as<int>(),
                    static_cast<int>(count)});

    std::vector<float> by_slot(count * slots.count());
    context_.download(by_slot.data(), odfs.data(), odfs.bytes());
    auto* by_vertex = slab.output("odf").as<float>();
    for (std::int64_t point = 0; point < count; ++point) {
      for (int vertex = 0; vertex < slots.vertex_count(); ++vertex)
        *by_vertex++ = by_slot[point * slots.count() + slots.slot_of(vertex)];
    }
    int* found = slab.output("peaks").as<int>();
    context_.download(found, peaks.data(), peaks.bytes());
    std::transform(found, found + count * most_peaks, found,
                   [&](int slot) { return slot < 0 ? slot : slots.vertex_in(slot); });
  }

 private:
  Buffer upload_draws(const ArrayView& draws) {
    const std::vector<int> indices(draws.as<int>(), draws.as<int>() + draws.elements());
    for (const int index : indices) {
      if (index < 0 || index >= plan_->source.directions)
        refuse("the input 'draws' holds {}, but the weighted volumes count from 0 to {}", index,
               plan_->source.directions - 1);
    }
    return context_.upload(indices);
  }

  Context& context_;
  std::shared_ptr<const FinderPlan> plan_;
  Finder finder_;
};

}  // namespace

Plan plan_bootstrap_step(Step& step) {
  const auto finder = std::make_shared<const FinderPlan>(
      plan_finder(step, resampled_source(step), Rule::closest_peak, {{"PROBE", true}, {"STOP_T", "float"}}));
  require_points(step.input("points"), "points");
  const std::int64_t count = step.input("points").axes[0].size;
  const int directions = finder->source.directions;
  if (step.input("draws").shape() != Shape{count, directions}) {
    refuse(
        "the input 'draws' must have a row for each of the {} points and a column for each of the {} "
        "weighted "
        "volumes, but is {}",
        count, directions, step.input("draws").to_string());
  }

  Plan plan;
  plan.outputs["odf"] = {DType::float32, {{"point", count}, {"vertex", finder->slots.vertex_count()}}};
  plan.outputs["peaks"] = {DType::int32, {{"point", count}, {"peak", most_peaks}}};
  plan.splits = {{.axes = {{"points", 0}, {"draws", 0}, {"odf", 0}, {"peaks", 0}}}};
  plan.scratch_bytes = [=](int split, std::int64_t items) {
    const std::int64_t points = slab_capacity(split, items, count);
    return finder->scratch_bytes() + buffer_bytes<Position>(points) + buffer_bytes<int>(points * directions) +
           buffer_bytes<float>(points * finder->slots.count()) + buffer_bytes<int>(points * most_peaks);
  };
  plan.sharing = Sharing::parallel;
  plan.start = [=](Context& context) { return std::make_unique<BootstrapStepTask>(context, finder); };
  return plan;
}

}  // namespace kiln::tract::track
