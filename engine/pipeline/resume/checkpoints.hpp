// Stages run at their own pace, so each saves its tasks as it passes a mark, and the lead joins the saves.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "pipeline/flow.hpp"
#include "pipeline/resume/snapshot.hpp"

namespace kiln {

/// Whether the pass's steps, and the lists that it takes or keeps, allow it to start at a checkpoint.
bool can_resume(const Pipeline& pipeline, const Pass& pass);

/// The items from one mark to the next: a slab for each member, or several where saving costs much.
std::int64_t mark_spacing(const Flow& flow, const Pass& pass, int members);

/// Whether the stage has anything that a checkpoint must wait for.
bool passes_marks(const Stage& stage);

std::string mark_message(std::int64_t item, const Snapshots& snapshots);

class CheckpointCollector {
 public:
  /// `stages` counts those that pass marks, on all members.
  explicit CheckpointCollector(std::int64_t stages) : stages_(stages) {}

  /// Returns whether the message completes a checkpoint.
  bool add(const std::string& message);
  /// The latest complete checkpoint, once.
  std::optional<Checkpoint> take();

 private:
  struct Partial {
    std::int64_t stages = 0;
    Snapshots snapshots;
  };

  std::int64_t stages_;
  std::map<std::int64_t, Partial> partial_;  // By item.
  std::optional<Checkpoint> complete_;
};

}  // namespace kiln
