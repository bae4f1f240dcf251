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

/// Chooses the marks at which one stage saves: all of them, or every second, fourth and so on where saving
/// would cost too much. Stages thus agree on some marks without consulting each other.
class SavePace {
 public:
  /// Marks count from 1.
  [[nodiscard]] bool wants(std::int64_t mark) const { return mark % stride_ == 0; }
  /// The save at this mark took `cost`, and the pass has taken `elapsed` up to it, both in seconds.
  void note_save(std::int64_t mark, double cost, double elapsed);

 private:
  std::int64_t stride_ = 1;
};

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
