#include "pipeline/residence.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/named.hpp"
#include "pipeline/flow.hpp"

namespace kiln {
namespace {

// `passes` are those from its making to its last use, here and below.
bool stays_on_device(const Pipeline& pipeline, std::span<const Pass> passes, const PortId& port) {
  const auto takes_it_on_device = [&](const PassStep& member) {
    const PlannedStep& step = pipeline.steps[member.step];
    return std::ranges::all_of(step.inputs, [&](const auto& input) {
      return input.second != port ||
             find_named(step.operation->inputs, input.first)->memory == Memory::device;
    });
  };
  return !pipeline.spec(port).is_ragged &&
         find_named(pipeline.steps[port.step].operation->outputs, port.port)->memory == Memory::device &&
         std::ranges::all_of(
             passes, [&](const Pass& pass) { return std::ranges::all_of(pass.steps, takes_it_on_device); });
}

bool leaves_room(std::span<const Pass> passes, const std::set<PortId>& resident,
                 const LastReaders& last_readers, const RunState& state) {
  return std::ranges::all_of(passes, [&](const Pass& pass) {
    Pass trial = pass;
    trial.resident = resident;
    std::size_t bytes = Flow(state.pipeline, trial, state.budget.device_is_host).memory_need().device;
    for (const PortId& port : resident) {
      if (last_readers.at(port) >= &pass) bytes += state.pipeline.spec(port).bytes();
    }
    return bytes <= state.budget.device_bytes;
  });
}

}  // namespace

void keep_on_device(Pass& pass, const LastReaders& last_readers, RunState& state) {
  if (state.budget.device_is_host || state.crew.size() > 1) return;
  for (const PortId& port : pass.kept) {
    if (!last_readers.contains(port)) continue;  // A rehearsal stops short of its reader.
    const std::span<const Pass> passes(&std::as_const(pass), last_readers.at(port) + 1);
    std::set<PortId> resident = state.stores.resident();
    resident.insert(port);
    const bool is_begun = state.logbook.record().stores.contains(store_name(port));
    if (!is_begun && stays_on_device(state.pipeline, passes, port) &&
        leaves_room(passes, resident, last_readers, state))
      state.stores.try_to_hold_on(state.device, port);
  }
  pass.resident = state.stores.resident();
}

}  // namespace kiln
