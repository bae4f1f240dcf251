#include "pipeline/resume/checkpoints.hpp"

#include <algorithm>
#include <utility>

namespace kiln {

bool can_resume(const Pipeline& pipeline, const Pass& pass) {
  const auto allows_it = [&](const PassStep& member) {
    return member.split >= 0 && !member.is_rehearsal &&
           pipeline.steps[member.step].plan.sharing != Sharing::none;
  };
  return std::ranges::all_of(pass.steps, allows_it) && !uses_stored_lists(pipeline, pass);
}

std::int64_t mark_spacing(const Flow& flow, const Pass& pass, int members) {
  // What tasks on the device gather in whole outputs is the bulk of what they save.
  constexpr std::int64_t streamed_per_saved_byte = 4;
  std::int64_t saved = 1;
  std::int64_t streamed = 1;
  for (const Channel& channel : flow.channels()) {
    if (channel.memory != Memory::device || channel.is_constant) continue;
    (channel.cut.axis < 0 ? saved : streamed) += static_cast<std::int64_t>(flow.bytes(channel));
  }
  const std::int64_t slabs = streamed == 1 ? 1 : ceil_div(saved * streamed_per_saved_byte, streamed);
  return std::min(slabs, pass.items.size() / pass.slab_items + 1) * pass.slab_items * members;
}

bool passes_marks(const Stage& stage) { return !stage.members.empty() || stage.kind == Stage::Kind::keep; }

std::string mark_message(std::int64_t item, const Snapshots& snapshots) {
  State message;
  message.put("item", item);
  message.put_bytes("snapshots", pack(snapshots));
  return message.pack();
}

bool CheckpointCollector::add(const std::string& message) {
  const State mark = State::unpack(message);
  const auto item = mark.get<std::int64_t>("item");
  Partial& partial = partial_[item];
  partial.snapshots.merge(unpack_snapshots(mark.bytes("snapshots")));
  if (++partial.stages < stages_) return false;
  complete_ = {item, std::move(partial.snapshots)};
  partial_.erase(item);
  return true;
}

std::optional<Checkpoint> CheckpointCollector::take() { return std::exchange(complete_, std::nullopt); }

}  // namespace kiln
