#include "pipeline/adapt.hpp"

#include "kiln/error.hpp"
#include "pipeline/schedule.hpp"

namespace kiln {
namespace {

// Plans the step again for slabs of `items`, unless it has no kernel or already has a limit as low.
bool limit_items(Pipeline& pipeline, int step, std::int64_t items, const std::optional<Target>& target) {
  StepSpec spec = pipeline.steps[step];
  if (pipeline.steps[step].variants.empty() || spec.item_limit.value_or(INT64_MAX) <= items) return false;
  spec.item_limit = items;
  Diagnostics diagnostics;
  auto replanned = plan_step(spec, pipeline, target, diagnostics);
  diagnostics.throw_if_any();
  pipeline.steps[step] = std::move(replanned.value());
  return true;
}

}  // namespace

std::vector<Pass> schedule_and_adapt(Pipeline& pipeline, const std::optional<Target>& target,
                                     const Budget& budget) {
  bool has_changed = false;
  std::vector<Pass> passes;
  try {
    passes = schedule(pipeline, budget);
  } catch (const Error&) {
    for (int step = 0; step < std::ssize(pipeline.steps); ++step)
      has_changed |= limit_items(pipeline, step, 1, target);
    if (!has_changed) throw;
  }
  for (const Pass& pass : passes) {
    if (budget.slab_items > 0 || pass.slab_items >= pass.items.size()) continue;
    for (const PassStep& member : pass.steps) {
      if (pass.slab_items < split_of(pipeline, member)->granule)
        has_changed |= limit_items(pipeline, member.step, pass.slab_items, target);
    }
  }
  return has_changed ? schedule_and_adapt(pipeline, target, budget) : passes;
}

}  // namespace kiln
