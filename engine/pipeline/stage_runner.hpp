#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/channel_memory.hpp"
#include "pipeline/ending.hpp"
#include "pipeline/ragged_transfer.hpp"
#include "pipeline/resume/checkpoints.hpp"
#include "pipeline/run_state.hpp"
#include "pipeline/share/relay.hpp"

namespace kiln {

/// What a stage needs to know of the rest of its pass. Safe to call from any thread.
class PassControl {
 public:
  virtual ~PassControl() = default;
  [[nodiscard]] virtual bool is_cancelled() const = 0;
  /// Calls `use` with the pass's ending, which no other thread touches meanwhile.
  virtual void with_ending(const std::function<void(Ending&)>& use) = 0;
};

/// The work of one stage. Each call returns once that work is done on the device too.
class StageRunner {
 public:
  /// Starts the stage's tasks.
  StageRunner(const Stage& stage, const Flow& flow, ChannelMemory& memory, const Attempt& attempt,
              PassControl& control);

  /// Its inputs must be filled, and the buffers that it overwrites drained.
  void run(std::int64_t round);
  /// Follows the last round, and tells the other members.
  void end_rounds();
  /// Finishes tasks, and moves whole arrays. The stages that feed it must have finished.
  void finish();

  [[nodiscard]] Snapshots results() const;
  [[nodiscard]] std::int64_t resumed_items() const;

 private:
  void start(const Stage::Member& member);
  void pass_mark();
  Snapshots save_steps();
  void take_over_from_members();
  void run_step(const Stage::Member& member, StepRunner& runner);
  void take_previews(const Stage::Member& member, bool of_cut_outputs);
  void pass_on_end(const Stage::Member& member, const StepRunner& runner);
  [[nodiscard]] Slab slab_of(const Stage::Member& member, bool whole_ports_only) const;
  RaggedView make_room(int channel, std::int64_t lists, std::int64_t rows);
  void fill(int channel, void* data, std::uint8_t byte, std::size_t bytes);
  void check_offsets(const Stage::Member& member);
  [[noreturn]] void fail_offsets(const PortId& port) const;
  void move();
  void relay(Relay& relay);
  void move_resident();
  void move_dense();
  void move_ragged();
  void wait_for_device();

  [[nodiscard]] const Channel& channel(int index) const { return flow_.channels()[index]; }
  [[nodiscard]] std::int64_t dry_from(int step) const;
  [[nodiscard]] bool leads() const { return rounds_.deal.member == 0; }
  /// What members call the message with which they end this stage.
  [[nodiscard]] std::string handover_topic() const;
  /// Of a stage that moves data.
  [[nodiscard]] const Channel& moved() const { return channel(stage_.from >= 0 ? stage_.from : stage_.to); }

  const Stage& stage_;
  const Flow& flow_;
  const Rounds rounds_;
  ChannelMemory& memory_;
  const Attempt& attempt_;
  RunState& state_;
  PassControl& control_;
  std::int64_t round_ = 0;
  Stopwatch since_start_;
  double last_wait_seconds_ = 0;
  SavePace pace_;
  RaggedTransfer transfer_;
  std::optional<Relay> relay_;
  std::unique_ptr<Stream> stream_;
  std::deque<StepReport> dropped_reports_;
  StagedOutputs dropped_outputs_;
  std::deque<StepRunner> steps_;  // By member.
};

}  // namespace kiln
