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

void SavePace::note_save(std::int64_t mark, double cost, double elapsed) {
  constexpr double work_per_save = 30;
  constexpr double negligible_seconds = 0.001;
  const double marks = work_per_save * (cost - negligible_seconds) / (elapsed / static_cast<double>(mark));
  // It at most doubles, so that one slow save does not leave the rest of a pass without any.
  if (marks > static_cast<double>(stride_)) {
    stride_ *= 2;
  } else if (2 * marks < static_cast<double>(stride_)) {
    stride_ = ceil_div(stride_, 2);
  }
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
  // Some stage has passed the earlier ones over.
  partial_.erase(partial_.begin(), partial_.upper_bound(item));
  return true;
}

std::optional<Checkpoint> CheckpointCollector::take() { return std::exchange(complete_, std::nullopt); }

}  // namespace kiln
