#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "pipeline/channel_memory.hpp"
#include "pipeline/pass_runner.hpp"
#include "pipeline/ragged_transfer.hpp"

namespace kiln {

/// What a stage needs to know of the rest of its pass. Safe to call from any thread.
class PassControl {
 public:
  virtual ~PassControl() = default;
  [[nodiscard]] virtual bool is_cancelled() const = 0;
  // As in `Ending`.
  virtual void end_at(int step, std::int64_t item) = 0;
  [[nodiscard]] virtual bool runs(int step, std::int64_t item) const = 0;
  [[nodiscard]] virtual std::int64_t dry_from(int step) const = 0;
};

/// The work of one stage. Each call returns once that work is done on the device too.
class StageRunner {
 public:
  /// Starts the stage's tasks.
  StageRunner(const Stage& stage, const Flow& flow, ChannelMemory& memory, RunState& state,
              PassControl& control);

  /// Its inputs must be filled, and the buffers that it overwrites drained.
  void run(std::int64_t round);
  /// Finishes tasks, and moves whole arrays. The stages that feed it must have finished.
  void finish();

 private:
  void start(const Stage::Member& member);
  void run_step(const Stage::Member& member, StepRunner& runner);
  void pass_on_end(const Stage::Member& member, const StepRunner& runner);
  [[nodiscard]] Slab slab_of(const Stage::Member& member, bool whole_ports_only) const;
  RaggedView make_room(int channel, std::int64_t lists, std::int64_t rows);
  void fill(int channel, void* data, std::uint8_t byte, std::size_t bytes);
  void check_offsets(const Stage::Member& member);
  [[noreturn]] void fail_offsets(const PortId& port) const;
  void move_dense();
  void move_ragged();
  void wait_for_device();

  [[nodiscard]] const Channel& channel(int index) const { return flow_.channels()[index]; }
  /// Of a stage that moves data.
  [[nodiscard]] const Channel& moved() const { return channel(stage_.from >= 0 ? stage_.from : stage_.to); }

  const Stage& stage_;
  const Flow& flow_;
  const Rounds rounds_;
  ChannelMemory& memory_;
  RunState& state_;
  PassControl& control_;
  std::int64_t round_ = 0;
  RaggedTransfer transfer_;
  std::unique_ptr<Stream> stream_;
  std::deque<StepReport> dropped_reports_;
  StagedOutputs dropped_outputs_;
  std::deque<StepRunner> steps_;  // By member.
};

}  // namespace kiln
