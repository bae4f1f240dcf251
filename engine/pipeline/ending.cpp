#include "pipeline/ending.hpp"

#include <algorithm>
#include <optional>

#include "kiln/error.hpp"

namespace kiln {

Ending::Ending(const Pipeline& pipeline, const Pass& pass, std::map<PortId, std::int64_t> stored)
    : pipeline_(pipeline), pass_(pass), stored_(std::move(stored)) {
  for (const PassStep& member : pass.steps) steps_[member.step].asked = pass.items.end;
  for (const PortId& port : pass.received) stored_[port] = pass.items.end;
  for (const PortId& port : pass.sent) sent_[port] = pass.items.end;
  settle();
}

void Ending::end_at(int step, std::int64_t item) {
  item = std::clamp(item, pass_.items.begin, pass_.items.end);
  if (item == steps_.at(step).asked) return;
  if (owes_dense_array(*pass_.find(step))) {
    fail("{}",
         pipeline_.steps[step].about(fmt::format(
             "it ends at item {} of {}, which would leave its dense output incomplete", item, pass_.extent)));
  }
  steps_.at(step).asked = item;
  settle();
}

void Ending::run_dry(const PortId& received, std::int64_t item) {
  stored_.at(received) = std::min(stored_.at(received), item);
  settle();
}

void Ending::stop_sending(const PortId& sent, std::int64_t item) {
  sent_.at(sent) = std::min(sent_.at(sent), item);
  settle();
}

void Ending::settle() {
  for (const PassStep& member : pass_.steps) {
    Ends& ends = steps_.at(member.step);
    ends.dry = owes_dense_array(member) ? ends.asked : std::min(ends.asked, end_of_inputs(member));
  }
  end_ = pass_.items.begin;
  for (auto member = pass_.steps.rbegin(); member != pass_.steps.rend(); ++member) {
    Ends& ends = steps_.at(member->step);
    ends.end = std::min(ends.dry, end_of_demand(*member));
    end_ = std::max(end_, ends.end);
  }
}

std::int64_t Ending::end_of_inputs(const PassStep& member) const {
  std::optional<std::int64_t> last;
  for (const auto& [name, source] : inputs_read(pipeline_, member)) {
    if (input_cut(pipeline_, member, name).axis < 0) continue;
    std::int64_t end = stored_.contains(source) ? stored_.at(source) : pass_.items.end;
    if (steps_.contains(source.step)) end = dry_from(source.step);
    last = std::max(last.value_or(end), end);
  }
  return last.value_or(pass_.items.end);
}

// Files, later passes and the reports of the last steps are owed all that there is.
std::int64_t Ending::end_of_demand(const PassStep& member) const {
  const bool is_kept =
      std::ranges::any_of(pass_.kept, [&](const auto& port) { return port.step == member.step; });
  if (is_kept || !pipeline_.steps[member.step].output_paths.empty()) return pass_.items.end;
  std::optional<std::int64_t> last;
  for (const auto& [port, end] : sent_) {
    if (port.step == member.step) last = std::max(last.value_or(end), end);
  }
  for (const PassStep& consumer : pass_.steps) {
    const std::int64_t end = steps_.at(consumer.step).end;
    for (const auto& [name, source] : inputs_read(pipeline_, consumer)) {
      if (source.step == member.step) last = std::max(last.value_or(end), end);
    }
  }
  return last.value_or(pass_.items.end);
}

bool Ending::owes_dense_array(const PassStep& member) const {
  return std::ranges::any_of(pipeline_.steps[member.step].plan.outputs, [&](const auto& output) {
    return !output.second.is_ragged && output_cut(pipeline_, member, output.first).axis >= 0 &&
           is_used(pipeline_, pass_, {member.step, output.first});
  });
}

bool Ending::reaches(std::int64_t end, std::int64_t item) const {
  const std::int64_t first = pass_.items.begin;
  return item - first < round_up(std::max<std::int64_t>(end - first, 1), pass_.slab_items);
}

}  // namespace kiln
