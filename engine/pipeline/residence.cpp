#include "pipeline/residence.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "pipeline/flow.hpp"

namespace kiln {
namespace {

bool stays_on_device(const Pipeline& pipeline, const PortId& port) {
  const auto takes_it_on_device = [&](const PlannedStep& step) {
    return std::ranges::all_of(step.inputs, [&](const auto& input) {
      return input.second != port ||
             find_named(step.operation->inputs, input.first)->memory == Memory::device;
    });
  };
  return !pipeline.spec(port).is_ragged &&
         find_named(pipeline.steps[port.step].operation->outputs, port.port)->memory == Memory::device &&
         std::ranges::all_of(pipeline.steps, takes_it_on_device);
}

bool leaves_room(const Pipeline& pipeline, std::span<const Pass> passes, const std::set<PortId>& resident,
                 const Budget& budget) {
  std::set<PortId> read_from_here_on;
  for (auto pass = passes.rbegin(); pass != passes.rend(); ++pass) {
    read_from_here_on.merge(stored_inputs(pipeline, *pass));
    Pass trial = *pass;
    trial.resident = resident;
    std::size_t bytes = Flow(pipeline, trial, budget.device_is_host).memory_need().device;
    for (const PortId& port : resident) {
      if (read_from_here_on.contains(port) || pass->kept.contains(port)) bytes += pipeline.spec(port).bytes();
    }
    if (bytes > budget.device_bytes) return false;
  }
  return true;
}

}  // namespace

void keep_on_device(std::span<Pass> passes, RunState& state) {
  if (state.budget.device_is_host || state.crew.size() > 1) return;
  for (const PortId& port : passes[0].kept) {
    std::set<PortId> resident = state.stores.resident();
    resident.insert(port);
    const bool is_begun = state.logbook.record().stores.contains(store_name(port));
    if (!is_begun && stays_on_device(state.pipeline, port) &&
        leaves_room(state.pipeline, passes, resident, state.budget))
      state.stores.try_to_hold_on(state.device, port);
  }
  passes[0].resident = state.stores.resident();
}

}  // namespace kiln
