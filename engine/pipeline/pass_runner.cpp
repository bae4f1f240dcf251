#include "pipeline/pass_runner.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/resume/checkpoints.hpp"

namespace kiln {

PassRunner::PassRunner(const Pass& pass, const Attempt& attempt)
    : pass_(pass),
      attempt_(attempt),
      flow_(attempt.state.pipeline, pass, attempt.state.budget.device_is_host),
      memory_(attempt.state.pipeline, flow_, attempt.state.device),
      ending_(attempt.state.pipeline, pass, attempt.state.stores.ends_of_lists()) {
  PassControl& control = *this;
  for (const Stage& stage : flow_.stages())
    workers_.push_back({std::make_unique<StageRunner>(stage, flow_, memory_, attempt, control)});
}

PassRunner::~PassRunner() { stop(); }

void PassRunner::start() {
  for (int stage = 0; stage < std::ssize(workers_); ++stage)
    threads_.emplace_back([this, stage] { work(stage); });
}

void PassRunner::stop() {
  give_up(nullptr);
  threads_.clear();
}

PassRunner::Position PassRunner::position() const {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(error_);
  const std::int64_t done = std::ranges::min_element(workers_, {}, &Worker::items_done)->items_done;
  return {pass_.items.begin + done * pass_.deal.members, ending_.items().end,
          std::ranges::all_of(workers_, &Worker::is_finished)};
}

std::int64_t PassRunner::stages_that_pass_marks() const {
  return std::ranges::count_if(flow_.stages(), passes_marks) * pass_.deal.members;
}

void PassRunner::report(Snapshots& results) const {
  Report& report = attempt_.state.report;
  std::int64_t resumed_items = 0;
  for (std::size_t i = 0; i < workers_.size(); ++i) {
    const Stage::Kind kind = flow_.stages()[i].kind;
    if (kind == Stage::Kind::upload) report.upload_seconds += workers_[i].seconds;
    if (kind == Stage::Kind::download) report.download_seconds += workers_[i].seconds;
    resumed_items = std::max(resumed_items, workers_[i].runner->resumed_items());
    results.merge(workers_[i].runner->results());
  }
  report.resumed_items += resumed_items;
}

void PassRunner::with_ending(const std::function<void(Ending&)>& use) {
  const std::lock_guard lock(mutex_);
  const std::int64_t end = ending_.items().end;
  use(ending_);
  if (ending_.items().end != end) changed_.notify_all();
}

void PassRunner::work(int stage) {
  try {
    run_rounds(stage);
    if (!is_given_up_) workers_[stage].runner->end_rounds();
    finish(stage);
  } catch (...) {
    give_up(std::current_exception());
  }
  attempt_.link.wake();
}

void PassRunner::run_rounds(int stage) {
  Worker& worker = workers_[stage];
  const Rounds rounds = flow_.rounds(flow_.stages()[stage]);
  std::unique_lock lock(mutex_);
  for (std::int64_t round = 0; round < rounds.count(); ++round) {
    // The one round of a pass without items counts as an item.
    const std::int64_t end =
        std::min(rounds.items_before(round + 1), std::max<std::int64_t>(rounds.dealt_items(), 1));
    const auto must_stop = [&] { return is_given_up_ || !ending_.runs_any(rounds.range(round).begin); };
    changed_.wait(lock, [&] { return must_stop() || may_start(stage, end); });
    if (must_stop()) return;
    lock.unlock();
    const Stopwatch stopwatch;
    worker.runner->run(round);
    worker.seconds += stopwatch.seconds();
    lock.lock();
    worker.items_done = end;
    changed_.notify_all();
    attempt_.link.wake();
  }
}

void PassRunner::finish(int stage) {
  Worker& worker = workers_[stage];
  const auto is_ready = [&](const Channel& channel) {
    return !contains(channel.consumers, stage) || workers_[channel.producer].is_finished;
  };
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_given_up_ || std::ranges::all_of(flow_.channels(), is_ready); });
  if (is_given_up_) return;
  lock.unlock();
  const Stopwatch stopwatch;
  worker.runner->finish();
  worker.seconds += stopwatch.seconds();
  lock.lock();
  worker.is_finished = true;
  changed_.notify_all();
}

void PassRunner::give_up(const std::exception_ptr& error) {
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = error;
  is_given_up_ = true;
  changed_.notify_all();
}

// Its inputs are filled up to the item `end`, and the buffers that it would overwrite are drained.
bool PassRunner::may_start(int stage, std::int64_t end) const {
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

}  // namespace kiln
