#include "pipeline/pass_runner.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <thread>

#include "core/stopwatch.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/flow.hpp"

namespace kiln {
namespace {

Buffer allocate_pageable(std::size_t bytes) {
  constexpr std::align_val_t alignment{512};
  return {{::operator new(bytes, alignment), [](void* memory) { ::operator delete(memory, alignment); }},
          bytes};
}

// Where `piece` lies in the memory of `slab`, which differs from it along `axis` at most.
StridedBytes part_of(const ArrayView& slab, const ArrayView& piece, int axis) {
  if (piece.shape == slab.shape || piece.elements() == 0) return {slab.data, piece.bytes(), piece.bytes(), 1};
  const std::size_t rows = element_count({slab.shape.begin(), slab.shape.begin() + axis});
  const std::size_t item_bytes = piece.bytes() / rows / piece.shape[axis];
  return {slab.as<std::byte>() + (piece.offset[axis] - slab.offset[axis]) * item_bytes, slab.bytes() / rows,
          piece.bytes() / rows, rows};
}

// Each stage works through its rounds in order, and finishes a round on the device before it says so. The
// count of items done is therefore all the synchronisation there is.
class PassRunner {
 public:
  PassRunner(const Pass& pass, RunState& state)
      : pass_(pass),
        state_(state),
        flow_(state.pipeline, pass, state.device_is_host),
        workers_(flow_.stages().size()) {
    for (const Channel& channel : flow_.channels()) {
      auto& copies = buffers_.emplace_back();
      for (int i = 0; i < flow_.copies(channel); ++i) copies.push_back(allocate(channel));
    }
    for (std::size_t i = 0; i < workers_.size(); ++i) prepare(flow_.stages()[i], workers_[i]);
  }

  void run() {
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
  }

 private:
  struct Worker {
    std::unique_ptr<Stream> stream;
    std::vector<std::unique_ptr<StepRunner>> steps;
    std::int64_t items_done = 0;
    double seconds = 0;
  };

  Buffer allocate(const Channel& channel) {
    const std::size_t bytes = flow_.bytes(channel);
    if (channel.memory == Memory::device) return state_.device.allocate(bytes);
    // Pinning costs more than it saves on memory that is copied once.
    const bool is_reused = flow_.copies(channel) > 1;
    return channel.is_transferred && is_reused ? state_.device.allocate_pinned(bytes)
                                               : allocate_pageable(bytes);
  }

  void prepare(const Stage& stage, Worker& worker) {
    using Kind = Stage::Kind;
    if (stage.kind == Kind::upload || stage.kind == Kind::device_steps || stage.kind == Kind::download) {
      worker.stream = state_.device.make_stream();
    }
    for (const Stage::Member& member : stage.members) {
      const PassStep& part = *member.step;
      const PlannedStep& step = state_.pipeline.steps[part.step];
      const bool counts = !part.is_rehearsal;
      worker.steps.push_back(std::make_unique<StepRunner>(StepRunner::Setup{
          step, state_.kernels[part.step], state_.device, worker.stream.get(), part.split,
          flow_.rounds(stage).max_items(part.margin),
          counts ? state_.report.steps[part.step] : dropped_reports_.emplace_back(blank_report(step)),
          counts ? state_.outputs : dropped_outputs_,
          [this, counts](const std::string& message) {
            if (counts) state_.engine.warn(message);
          },
          [this] { return has_failed_.load(); }, state_.poison}));
    }
  }

  void watch() {
    Progress progress{label(), unit(), 0, pass_.items.size()};
    for (std::int64_t done = 0; done < all_items() && !has_failed_;) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, std::chrono::milliseconds(100),
                          [&] { return has_failed_ || items_done() > done; });
        done = items_done();
      }
      state_.engine.throw_if_interrupted();
      progress.done = std::min(done, progress.total);
      state_.engine.progress(progress);
    }
  }

  // The one round of a pass without items counts as an item.
  [[nodiscard]] std::int64_t all_items() const { return std::max<std::int64_t>(pass_.items.size(), 1); }

  [[nodiscard]] std::int64_t items_done() const {
    std::int64_t least = all_items();
    for (const Worker& worker : workers_) least = std::min(least, worker.items_done);
    return least;
  }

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
    Worker& worker = workers_[stage];
    try {
      const Rounds rounds = flow_.rounds(flow_.stages()[stage]);
      for (std::int64_t round = 0; round < rounds.count(); ++round) {
        const std::int64_t end = std::min((round + 1) * rounds.size, all_items());
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return has_failed_ || may_start(stage, end); });
        if (has_failed_) return;
        lock.unlock();
        const Stopwatch stopwatch;
        run_round(flow_.stages()[stage], worker, round);
        worker.seconds += stopwatch.seconds();
        lock.lock();
        worker.items_done = end;
        changed_.notify_all();
      }
    } catch (...) {
      give_up(std::current_exception());
    }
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
      const std::int64_t size = flow_.rounds(channel).size;
      const std::int64_t overwritten = (ceil_div(end, size) - flow_.copies(channel)) * size;
      for (const int consumer : channel.consumers) {
        if (consumer == stage && workers_[channel.producer].items_done < end) return false;
        if (channel.producer == stage && channel.cut.axis >= 0 && workers_[consumer].items_done < overwritten)
          return false;
      }
    }
    return true;
  }

  [[nodiscard]] ArrayView view(int channel, std::int64_t round) const {
    ArrayView content = flow_.view(flow_.channels()[channel], round);
    content.data = buffers_[channel][round % buffers_[channel].size()].data();
    return content;
  }

  void run_round(const Stage& stage, Worker& worker, std::int64_t round) {
    if (stage.members.empty()) move_data(stage, worker.stream.get(), round);
    for (std::size_t i = 0; i < stage.members.size(); ++i) {
      run_step(stage.members[i], *worker.steps[i], worker.stream.get(), flow_.rounds(stage), round);
    }
    if (!worker.stream) return;
    worker.stream->synchronize();
    for (const auto& step : worker.steps) step->collect_timings();
    worker.stream->clear_marks();
  }

  void move_data(const Stage& stage, Stream* stream, std::int64_t round) {
    const int index = stage.kind == Stage::Kind::load ? stage.to : stage.from;
    const Channel& channel = flow_.channels()[index];
    const Rounds rounds = flow_.rounds(stage);
    if (channel.cut.axis < 0 && round != (channel.is_constant ? 0 : rounds.count() - 1)) return;
    if (stage.kind == Stage::Kind::load) return state_.stores.at(channel.port)->read(view(index, round));
    if (stage.kind == Stage::Kind::keep) return state_.stores.at(channel.port)->write(view(index, round));

    const bool is_upload = stage.kind == Stage::Kind::upload;
    const ArrayView piece = view(is_upload ? stage.from : stage.to, round);
    const ArrayView slab = view(is_upload ? stage.to : stage.from, round * rounds.size / pass_.slab_items);
    const StridedBytes part = part_of(slab, piece, channel.cut.axis);
    if (is_upload) {
      stream->upload_rows(part, piece.data);
    } else {
      stream->download_rows(piece.data, part);
    }
  }

  void run_step(const Stage::Member& member, StepRunner& runner, Stream* stream, const Rounds& rounds,
                std::int64_t round) {
    Slab slab{rounds.range(round, member.step->margin), rounds.range(round), {}, {}};
    Slab whole_ports;
    const auto is_whole = [&](int channel) { return flow_.channels()[channel].cut.axis < 0; };
    for (const auto& [port, channel] : member.inputs) {
      slab.inputs[port] = view(channel, round);
      if (is_whole(channel)) whole_ports.inputs[port] = slab.inputs[port];
    }
    for (const auto& [port, channel] : member.outputs) {
      const ArrayView& output = slab.outputs[port] = view(channel, round);
      if (is_whole(channel)) whole_ports.outputs[port] = output;
      if (!state_.poison || (is_whole(channel) && round > 0)) continue;
      if (stream != nullptr && flow_.channels()[channel].memory == Memory::device) {
        stream->fill(output.data, 0xff, output.bytes());
      } else {
        std::memset(output.data, 0xff, output.bytes());
      }
    }
    if (pass_.items.size() > 0) runner.run(slab);
    if (round == rounds.count() - 1) runner.finish(whole_ports);
  }

  const Pass& pass_;
  RunState& state_;
  Flow flow_;
  std::vector<std::vector<Buffer>> buffers_;  // By channel.
  std::deque<StepReport> dropped_reports_;
  StagedOutputs dropped_outputs_;
  std::vector<Worker> workers_;  // By stage.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;
};

}  // namespace

void run_pass(const Pass& pass, RunState& state) {
  PassRunner runner(pass, state);
  const Stopwatch stopwatch;
  runner.run();
  PassReport report{{}, pass.items.size(), pass.slab_items, stopwatch.seconds()};
  for (const PassStep& member : pass.steps) report.steps.push_back(state.pipeline.steps[member.step].id);
  state.report.passes.push_back(std::move(report));
}

}  // namespace kiln
