#include "pipeline/share/division.hpp"

#include <algorithm>

namespace kiln {
namespace {

bool can_join(const Pipeline& pipeline, const Pass& pass, const Pass& parallel, const PassStep& member) {
  const PlannedStep& step = pipeline.steps[member.step];
  // The outputs of a rehearsal are dropped under names that only one member knows.
  if (step.plan.sharing != Sharing::parallel || (member.is_rehearsal && !step.output_paths.empty()))
    return false;
  return std::ranges::all_of(inputs_read(pipeline, member), [&](const auto& input) {
    return pass.find(input.second.step) == nullptr || parallel.find(input.second.step) != nullptr;
  });
}

bool can_share(const Pipeline& pipeline, const Pass& pass) {
  const Split* last = split_of(pipeline, pass.steps.back());
  return last != nullptr && !last->sample && pass.items.size() > 1 && !uses_stored_lists(pipeline, pass);
}

// Less than this takes a device as long.
std::int64_t device_granule(const Pipeline& pipeline, const Pass& pass) {
  std::int64_t largest = 1;
  for (const PassStep& member : pass.steps) {
    if (pipeline.steps[member.step].operation->runs_on_device())
      largest = std::max(largest, split_of(pipeline, member)->granule);
  }
  return largest;
}

}  // namespace

Division divide(const Pipeline& pipeline, const Pass& pass, Deal deal) {
  if (deal.members == 1 || !can_share(pipeline, pass)) return {{}, pass};
  Division parts{pass, pass};
  auto& [parallel, serial] = parts;
  parallel.deal = deal;
  parallel.steps.clear();
  serial.steps.clear();
  for (const PassStep& member : pass.steps)
    (can_join(pipeline, pass, parallel, member) ? parallel : serial).steps.push_back(member);

  // The lead reads a file as fast as it could be sent the content.
  const auto computes = [&](const PassStep& member) {
    return pipeline.steps[member.step].operation->runs_on_device();
  };
  if (!serial.steps.empty() && std::ranges::none_of(parallel.steps, computes)) return {{}, pass};

  for (Pass* part : {&parallel, &serial})
    std::erase_if(part->kept, [&](const PortId& port) { return part->find(port.step) == nullptr; });
  for (const PassStep& member : serial.steps) {
    for (const auto& [name, source] : inputs_read(pipeline, member)) {
      if (parallel.find(source.step) != nullptr) parallel.sent.insert(source);
    }
  }
  serial.received = parallel.sent;
  if (!parallel.sent.empty()) parallel.piece_items = serial.piece_items = pass.slab_items;
  return parts;
}

void size_for_crew(const Pipeline& pipeline, Pass& pass, const Budget& budget, int members) {
  const Division first = divide(pipeline, pass, {0, members});
  if (first.parallel.steps.empty() || budget.slab_items > 0) return;
  // A source of lists may have far fewer items than it planned for.
  const bool is_ragged = has_ragged_ports(pipeline, pass);
  pass.limit_slabs(is_ragged
                       ? ceil_div(pass.items.size(), std::int64_t{8} * members)
                       : round_up(ceil_div(pass.items.size(), members), device_granule(pipeline, pass)));
  if (is_ragged && !first.parallel.sent.empty()) pass.limit_slabs(pass.piece_items);

  const auto fits_on_the_lead = [&] {
    const Division parts = divide(pipeline, pass, {0, members});
    const MemoryNeed parallel = Flow(pipeline, parts.parallel, budget.device_is_host).memory_need();
    const MemoryNeed serial = Flow(pipeline, parts.serial, budget.device_is_host).memory_need();
    return parallel.device + serial.device <= budget.device_bytes &&
           parallel.host + serial.host <= budget.host_bytes;
  };
  while (pass.slab_items > 1 && !fits_on_the_lead()) pass.limit_slabs(pass.slab_items / 2);
}

}  // namespace kiln
