#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "pipeline/stage_runner.hpp"

namespace kiln {

/// Streams a pass, or one part of a shared pass, with a thread for each stage.
///
/// Each stage works through its rounds in order, and finishes a round on the device before it says so. The
/// count of items done is therefore all the synchronisation that slabs need.
class PassRunner : PassControl {
 public:
  struct Position {
    std::int64_t item;  ///< That all stages have reached; an estimate where the pass is shared.
    std::int64_t end;
    bool is_finished;
  };

  /// Allocates the pass's memory and starts its tasks. The stores that it reads and keeps must be open.
  PassRunner(const Pass& pass, const Attempt& attempt);
  ~PassRunner() override;

  void start();
  /// Throws the first failure of a stage.
  [[nodiscard]] Position position() const;
  /// Ends the threads. Unless they have finished, the link must have been cancelled.
  void stop();

  /// On all members.
  [[nodiscard]] std::int64_t stages_that_pass_marks() const;
  /// Adds a finished pass to the run's report, and its steps to `results`.
  void report(Snapshots& results) const;

 private:
  struct Worker {
    std::unique_ptr<StageRunner> runner;
    std::int64_t items_done = 0;
    bool is_finished = false;
    double seconds = 0;
  };

  [[nodiscard]] bool is_cancelled() const override { return is_given_up_; }
  void with_ending(const std::function<void(Ending&)>& use) override;

  void work(int stage);
  void run_rounds(int stage);
  void finish(int stage);
  void give_up(const std::exception_ptr& error);
  [[nodiscard]] bool may_start(int stage, std::int64_t end) const;

  const Pass& pass_;
  const Attempt& attempt_;
  Flow flow_;
  ChannelMemory memory_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Ending ending_;
  std::atomic<bool> is_given_up_ = false;
  std::exception_ptr error_;
  std::vector<Worker> workers_;  // By stage.
  std::vector<std::jthread> threads_;
};

}  // namespace kiln
