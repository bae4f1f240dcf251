#include "pipeline/pass_attempt.hpp"

#include <algorithm>
#include <deque>
#include <random>

#include "core/interrupt.hpp"
#include "kiln/error.hpp"
#include "pipeline/pass_runner.hpp"
#include "pipeline/resume/checkpoints.hpp"
#include "pipeline/share/agreement.hpp"
#include "pipeline/share/division.hpp"

namespace kiln {
namespace {

using std::chrono::milliseconds;

// Where the lead has the crew begin.
struct Start {
  std::uint64_t attempt;  // Names the messages.
  std::int64_t item;
  bool has_marks;
};

std::string label_of(const Pipeline& pipeline, const Pass& pass) {
  const std::string& first = pipeline.steps[pass.steps.front().step].id;
  return pass.steps.size() == 1 ? first : first + " > " + pipeline.steps[pass.steps.back().step].id;
}

std::string unit_of(const Pipeline& pipeline, const Pass& pass, const Budget& budget) {
  const Flow flow(pipeline, pass, budget.device_is_host);
  std::string name = "item";
  for (const Channel& channel : flow.channels()) {
    if (channel.cut.axis < 0) continue;
    const Axis& axis = pipeline.spec(channel.port).axes[channel.cut.axis];
    if (!axis.name.empty()) name = axis.name;
  }
  return name;
}

Start prepare_on_lead(const Pass& pass, bool is_repeated, RunState& state) {
  const ProgressRecord& record = state.logbook.record();
  state.stores.open(pass, record.stores);
  const bool has_marks = !is_repeated && !state.workspace.progress_folder().empty() &&
                         can_resume(state.pipeline, pass) && state.stores.is_durable(pass);
  const auto is_recorded = [&](const std::string& file) { return record.stores.contains(file); };
  if (!is_repeated && !(has_marks && std::ranges::all_of(state.stores.files_of(pass), is_recorded)))
    state.logbook.drop_checkpoint();
  std::random_device random;
  return {std::uniform_int_distribution<std::uint64_t>()(random),
          has_marks && record.checkpoint ? record.checkpoint->item : pass.items.begin, has_marks};
}

class PassAttempt {
 public:
  PassAttempt(const Pass& pass, const Start& start, RunState& state)
      : pass_(pass),
        state_(state),
        crew_(state.crew),
        parts_(divide(state.pipeline, pass, {crew_.member(), crew_.size()})),
        link_(crew_, fmt::format("{:x} ", start.attempt)),
        attempt_{state, link_, earlier_, start.has_marks ? pass.slab_items * members() : 0},
        progress_{label_of(state.pipeline, pass), unit_of(state.pipeline, pass, state.budget)} {
    parts_.parallel.items.begin = parts_.serial.items.begin = start.item;
    const std::optional<Checkpoint>& checkpoint = state.logbook.record().checkpoint;
    if (checkpoint && start.has_marks) earlier_ = checkpoint->snapshots;
  }

  PassOutcome run() {
    // The lead's tasks begin the outputs, which those of the others then open.
    together(crew_, [&] {
      if (crew_.leads()) start_tasks();
    });
    together(crew_, [&] {
      if (crew_.leads() || members() == 1) return;
      if (!crew_.shares_memory()) state_.stores.open(parts_.parallel, {});
      start_tasks();
    });
    const Stopwatch stopwatch;
    together(crew_, [&] { stream(); });

    PassOutcome outcome{{{}, progress_.total, pass_.slab_items, stopwatch.seconds(), members()},
                        {},
                        parts_.serial.items.begin};
    for (const PassStep& member : pass_.steps)
      outcome.report.steps.push_back(state_.pipeline.steps[member.step].id);
    for (const PassRunner& runner : runners_) runner.report(outcome.results);
    return outcome;
  }

 private:
  [[nodiscard]] int members() const { return parts_.parallel.steps.empty() ? 1 : crew_.size(); }

  void start_tasks() {
    if (!parts_.parallel.steps.empty()) runners_.emplace_back(parts_.parallel, attempt_);
    if (!parts_.serial.steps.empty() && crew_.leads()) runners_.emplace_back(parts_.serial, attempt_);
    std::int64_t stages = 0;
    for (const PassRunner& runner : runners_) stages += runner.stages_that_pass_marks();
    marks_ = CheckpointCollector(stages);
  }

  void stream() {
    try {
      for (PassRunner& runner : runners_) runner.start();
      while (!runners_.empty() && !watch()) link_.sleep(milliseconds(members() > 1 ? 20 : 100));
    } catch (...) {
      link_.cancel();
      for (PassRunner& runner : runners_) runner.stop();
      record_last_checkpoint();
      throw;
    }
  }

  // Returns whether the pass is over.
  bool watch() {
    PassRunner::Position position{0, 0, true};
    for (const PassRunner& runner : runners_) {
      const PassRunner::Position own = runner.position();
      position = {own.item, std::max(position.end, own.end), position.is_finished && own.is_finished};
    }
    state_.engine.throw_if_interrupted();
    link_.check_others();
    if (!crew_.leads()) return position.is_finished;

    if (state_.options.keeps_stopping) {
      if (record_checkpoint()) throw_interrupted();
    } else if (!position.is_finished && since_record_.seconds() >= 10 * record_seconds_) {
      record_checkpoint();
    }
    progress_.total = position.end - pass_.items.begin;
    // The last item is done only when the tasks have finished.
    const std::int64_t done = std::min(position.item - pass_.items.begin, progress_.total - 1);
    progress_.done = position.is_finished ? progress_.total : std::max<std::int64_t>(done, 0);
    state_.engine.progress(progress_);
    return position.is_finished;
  }

  void collect_marks() {
    for (int from = 0; from < members(); ++from) {
      while (const auto message = link_.poll(from, "mark")) {
        if (marks_.add(*message) && state_.options.keeps_stopping) return;
      }
    }
  }

  bool record_checkpoint() {
    collect_marks();
    std::optional<Checkpoint> checkpoint = marks_.take();
    if (!checkpoint) return false;
    const Stopwatch stopwatch;
    state_.stores.back_up(state_.device, pass_);
    state_.logbook.reach(std::move(*checkpoint), state_.stores.files_of(pass_));
    record_seconds_ = stopwatch.seconds();
    since_record_ = {};
    return true;
  }

  void record_last_checkpoint() {
    try {
      if (crew_.leads() && !state_.options.keeps_stopping) record_checkpoint();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
    }
  }

  const Pass& pass_;
  RunState& state_;
  Crew& crew_;
  Division parts_;
  PassLink link_;
  Snapshots earlier_;
  Attempt attempt_;
  Progress progress_;
  CheckpointCollector marks_{0};
  Stopwatch since_record_;
  double record_seconds_ = 0;
  std::deque<PassRunner> runners_;
};

}  // namespace

PassOutcome attempt_pass(const Pass& pass, bool is_repeated, RunState& state) {
  const State start = State::unpack(from_lead(state.crew, [&] {
    State message;
    message.put("start", prepare_on_lead(pass, is_repeated, state));
    return message.pack();
  }));
  return PassAttempt(pass, start.get<Start>("start"), state).run();
}

}  // namespace kiln
