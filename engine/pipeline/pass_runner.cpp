#include "pipeline/pass_runner.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <thread>

#include "core/named.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/ending.hpp"
#include "pipeline/stage_runner.hpp"

namespace kiln {
namespace {

std::map<PortId, std::int64_t> ends_of_stores(const RunState& state) {
  std::map<PortId, std::int64_t> ends;
  for (const auto& [port, store] : state.ragged_stores) ends[port] = store.end();
  return ends;
}

// Each stage works through its rounds in order, and finishes a round on the device before it says so. The
// count of items done is therefore all the synchronisation that slabs need.
class PassRunner : PassControl {
 public:
  PassRunner(const Pass& pass, RunState& state)
      : pass_(pass),
        state_(state),
        flow_(state.pipeline, pass, state.device_is_host),
        memory_(state.pipeline, flow_, state.device),
        ending_(state.pipeline, pass, ends_of_stores(state)) {
    PassControl& control = *this;
    for (const Stage& stage : flow_.stages())
      workers_.push_back({std::make_unique<StageRunner>(stage, flow_, memory_, state, control)});
  }

  /// Returns the number of items that the pass came to.
  std::int64_t run() {
    {
      std::vector<std::jthread> threads;
      try {
        for (int stage = 0; stage < std::ssize(workers_); ++stage)
          threads.emplace_back([this, stage] { work(stage); });
        watch();
      } catch (...) {
        give_up(std::current_exception());
      }
    }
    if (error_) std::rethrow_exception(error_);
    for (std::size_t i = 0; i < workers_.size(); ++i) {
      const Stage::Kind kind = flow_.stages()[i].kind;
      if (kind == Stage::Kind::upload) state_.report.upload_seconds += workers_[i].seconds;
      if (kind == Stage::Kind::download) state_.report.download_seconds += workers_[i].seconds;
    }
    return ending_.items().size();
  }

 private:
  struct Worker {
    std::unique_ptr<StageRunner> runner;
    std::int64_t items_done = 0;
    bool is_finished = false;
    double seconds = 0;
  };

  [[nodiscard]] bool is_cancelled() const override { return has_failed_; }

  void end_at(int step, std::int64_t item) override {
    const std::lock_guard lock(mutex_);
    ending_.end_at(step, item);
    changed_.notify_all();
  }

  [[nodiscard]] bool runs(int step, std::int64_t item) const override {
    const std::lock_guard lock(mutex_);
    return ending_.runs(step, item);
  }

  [[nodiscard]] std::int64_t dry_from(int step) const override {
    const std::lock_guard lock(mutex_);
    return ending_.dry_from(step);
  }

  void watch() {
    Progress progress{label(), unit()};
    std::int64_t done = 0;
    for (bool is_over = false; !is_over && !has_failed_;) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, std::chrono::milliseconds(100),
                          [&] { return has_failed_ || items_done() > done || is_finished(); });
        done = items_done();
        is_over = is_finished();
        progress.total = ending_.items().size();
      }
      state_.engine.throw_if_interrupted();
      // The last item is done only when the tasks have finished.
      progress.done =
          is_over ? progress.total : std::max<std::int64_t>(std::min(done, progress.total - 1), 0);
      state_.engine.progress(progress);
    }
  }

  [[nodiscard]] std::int64_t items_done() const {
    return std::ranges::min_element(workers_, {}, &Worker::items_done)->items_done;
  }

  [[nodiscard]] bool is_finished() const { return std::ranges::all_of(workers_, &Worker::is_finished); }

  [[nodiscard]] std::string label() const {
    const std::string& first = state_.pipeline.steps[pass_.steps.front().step].id;
    return pass_.steps.size() == 1 ? first
                                   : first + " > " + state_.pipeline.steps[pass_.steps.back().step].id;
  }

  [[nodiscard]] std::string unit() const {
    std::string name = "item";
    for (const Channel& channel : flow_.channels()) {
      if (channel.cut.axis < 0) continue;
      const Axis& axis = state_.pipeline.spec(channel.port).axes[channel.cut.axis];
      if (!axis.name.empty()) name = axis.name;
    }
    return name;
  }

  void work(int stage) {
    try {
      run_rounds(stage);
      finish(stage);
    } catch (...) {
      give_up(std::current_exception());
    }
  }

  void run_rounds(int stage) {
    Worker& worker = workers_[stage];
    const Rounds rounds = flow_.rounds(flow_.stages()[stage]);
    std::unique_lock lock(mutex_);
    for (std::int64_t round = 0; round < rounds.count(); ++round) {
      // The one round of a pass without items counts as an item.
      const std::int64_t end =
          std::min(rounds.items_before(round + 1), std::max<std::int64_t>(pass_.items.size(), 1));
      const auto must_stop = [&] { return has_failed_ || !ending_.runs_any(rounds.range(round).begin); };
      changed_.wait(lock, [&] { return must_stop() || may_start(stage, end); });
      if (must_stop()) return;
      lock.unlock();
      const Stopwatch stopwatch;
      worker.runner->run(round);
      worker.seconds += stopwatch.seconds();
      lock.lock();
      worker.items_done = end;
      changed_.notify_all();
    }
  }

  void finish(int stage) {
    Worker& worker = workers_[stage];
    const auto is_ready = [&](const Channel& channel) {
      return !contains(channel.consumers, stage) || workers_[channel.producer].is_finished;
    };
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_failed_ || std::ranges::all_of(flow_.channels(), is_ready); });
    if (has_failed_) return;
    lock.unlock();
    const Stopwatch stopwatch;
    worker.runner->finish();
    worker.seconds += stopwatch.seconds();
    lock.lock();
    worker.is_finished = true;
    changed_.notify_all();
  }

  void give_up(const std::exception_ptr& error) {
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
    has_failed_ = true;
    changed_.notify_all();
  }

  // Its inputs are filled up to the item `end`, and the buffers that it would overwrite are drained.
  [[nodiscard]] bool may_start(int stage, std::int64_t end) const {
    for (const Channel& channel : flow_.channels()) {
      const Rounds rounds = flow_.rounds(channel);
      const std::int64_t first_kept = rounds.round_after(end - 1) - flow_.copies(channel);
      const std::int64_t overwritten = rounds.items_before(std::max<std::int64_t>(first_kept, 0));
      for (const int consumer : channel.consumers) {
        if (consumer == stage && workers_[channel.producer].items_done < end) return false;
        if (channel.producer == stage && channel.cut.axis >= 0 && workers_[consumer].items_done < overwritten)
          return false;
      }
    }
    return true;
  }

  const Pass& pass_;
  RunState& state_;
  Flow flow_;
  ChannelMemory memory_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Ending ending_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;
  std::vector<Worker> workers_;  // By stage.
};

}  // namespace

void run_pass(const Pass& pass, RunState& state) {
  PassRunner runner(pass, state);
  const Stopwatch stopwatch;
  const std::int64_t items = runner.run();
  PassReport report{{}, items, pass.slab_items, stopwatch.seconds()};
  for (const PassStep& member : pass.steps) report.steps.push_back(state.pipeline.steps[member.step].id);
  state.report.passes.push_back(std::move(report));
}

}  // namespace kiln
