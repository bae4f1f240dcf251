#include "tune/job_sweep.hpp"

#include <algorithm>
#include <future>
#include <set>

#include "core/named.hpp"
#include "core/stopwatch.hpp"
#include "core/system.hpp"
#include "jit/record.hpp"
#include "kiln/error.hpp"
#include "pipeline/step_runner.hpp"
#include "tune/search.hpp"
#include "tune/statistics.hpp"

namespace kiln::tune {
namespace {

constexpr unsigned search_seed = 1;

constexpr std::size_t first_repeats = 3;
// A variant this much slower than the best, and slow enough for the clock to be sure of it, is timed once.
constexpr double hopeless_slowness = 1.5;
constexpr double hopeless_seconds = 0.02;

constexpr std::size_t most_challengers = 7;
constexpr double challenger_slowness = 1.3;
constexpr std::size_t least_rounds = 5;
constexpr std::size_t most_rounds = 15;

MacrosByJob macros_of(const PlannedStep& step) {
  MacrosByJob macros;
  for (const Variant& variant : step.variants) macros[variant.job->name] = variant.macros;
  return macros;
}

// PTX holds names and comments that never reach the device.
std::string signature_of(const Runnable& runnable, const std::string& trace) {
  std::vector<std::string> fields = {trace};
  for (const auto& binary : runnable.binaries)
    fields.insert(fields.end(), {binary->cubin.empty() ? binary->ptx : binary->cubin, binary->host_code});
  return digest_of(fields);
}

/// A variant on its way from the plan through the compiler to the worker.
struct Candidate {
  std::size_t index;
  Trial trial;
  Runnable runnable = {};
  std::vector<CompileRequest> requests = {};
};
using Batch = std::vector<Candidate>;

Batch compile(Batch batch, Jit& jit) {
  std::vector<CompileRequest> requests;
  for (const Candidate& one : batch)
    requests.insert(requests.end(), one.requests.begin(), one.requests.end());
  const auto outcomes = jit.get_all(requests);
  auto outcome = outcomes.begin();
  for (Candidate& one : batch) {
    for (std::size_t i = 0; i < one.requests.size(); ++i, ++outcome) {
      one.runnable.binaries.push_back(outcome->binary);
      try {
        if (outcome->error) std::rethrow_exception(outcome->error);
      } catch (const Error& error) {
        one.trial.check = {Verdict::compile, error.what()};
      }
    }
  }
  return batch;
}

class JobSweep {
 public:
  JobSweep(Sweep& sweep, const Space& space, Engine& engine, WorkerProcess& worker, Journal& journal,
           double budget_seconds)
      : sweep_(sweep),
        space_(space),
        engine_(engine),
        worker_(worker),
        journal_(journal),
        budget_seconds_(budget_seconds),
        target_(space.query().target.value_or(Target{})),
        search_(space.variants(), search_seed) {}

  void run() {
    resume();
    std::vector<std::size_t> first;
    for (const std::size_t index : space_.favourites()) {
      if (!trials_.contains(index)) search_.reserve(first.emplace_back(index));
    }
    Batch favourites = compile(plan(first), engine_.jit());
    if (set_reference()) {
      for (Candidate& candidate : favourites) {
        if (candidate.index == 0 || candidate.index == space_.incumbent() || has_time_to_search())
          screen(candidate);
      }
      const Trial& usual = trials_.at(0);
      if (usual.macros == sweep_.reference && !usual.check.is_correct()) blame_reference(usual.check);
    }
    if (sweep_.failure.empty()) {
      search();
      while (!hold_finals()) {
      }
    }
    conclude();
  }

 private:
  [[nodiscard]] double seconds_spent() const { return journal_.earlier_seconds() + stopwatch_.seconds(); }

  void resume() {
    for (const Trial& trial : journal_.earlier_trials()) {
      const auto& variants = space_.variants();
      const std::size_t index = std::ranges::find(variants, trial.macros) - variants.begin();
      if (index < variants.size() && !trials_.contains(index)) keep(index, trial);
    }
    sweep_.resumed_variants = trials_.size();
    if (!trials_.empty())
      engine_.note(fmt::format("{}: resuming after {} variants", label(), trials_.size()));
  }

  [[nodiscard]] std::string label() const { return sweep_.step + "/" + sweep_.job; }

  [[nodiscard]] Batch plan(const std::vector<std::size_t>& indices) const {
    Batch batch;
    for (const std::size_t index : indices) {
      Candidate& candidate = batch.emplace_back(Candidate{index, {space_.variants()[index]}});
      std::optional<PlannedStep> step;
      try {
        step = space_.plan(candidate.trial.macros);
      } catch (const Error& error) {
        candidate.trial.check = {Verdict::constraints, error.what()};
        continue;
      }
      const Variant& variant = variant_of(*step, space_.job());
      candidate.trial.accuracy = name_of(variant.accuracy);
      candidate.runnable = {macros_of(*step), {}, criterion_for(variant, step->accuracy)};
      candidate.requests = compile_requests(*step, target_);
    }
    return batch;
  }

  bool set_reference() {
    const PlannedStep step = space_.plan_reference();
    sweep_.reference = variant_of(step, space_.job()).macros;
    Measurement outcome;
    try {
      outcome = worker_.set_reference(make_runnable(step, engine_.jit(), target_));
    } catch (const Error& error) {
      engine_.throw_if_interrupted();
      if (error.status() != Status::compile) throw;
      outcome = {Verdict::compile, error.what()};
    }
    if (outcome.is_correct()) return true;
    if (sweep_.reference == space_.variants()[0]) trials_[0] = {sweep_.reference, outcome};
    blame_reference(outcome);
    return false;
  }

  void blame_reference(const Measurement& outcome) {
    sweep_.failure = fmt::format(
        "nothing can be checked against the reference variant {}: {}{}", Value(sweep_.reference).to_string(),
        outcome.reason, outcome.verdict == Verdict::timeout ? "; raise --timeout, or lower --memory" : "");
  }

  void search() {
    // On a GPU the next batch compiles while this one is timed. On the CPU that would disturb the timing.
    const auto policy = target_.is_cuda() ? std::launch::async : std::launch::deferred;
    const std::size_t size = std::clamp(usable_cores(), 2, 8);
    const auto next_batch = [&] {
      return std::async(policy, compile, plan(search_.propose(size)), std::ref(engine_.jit()));
    };
    for (auto coming = next_batch(); has_time_to_search();) {
      Batch batch = coming.get();
      if (batch.empty()) return;
      if (target_.is_cuda()) coming = next_batch();
      for (Candidate& candidate : batch) {
        if (has_time_to_search()) screen(candidate);
      }
      if (!target_.is_cuda()) coming = next_batch();
    }
  }

  [[nodiscard]] bool has_time_to_search() const {
    double round_seconds = 0;
    for (const std::size_t index : finalists()) round_seconds += median(trials_.at(index).seconds);
    const double finals_seconds = (least_rounds + 2) * round_seconds;
    return seconds_spent() + std::min(finals_seconds, budget_seconds_ / 2) < budget_seconds_;
  }

  void screen(Candidate& candidate) {
    // An interrupt also ends the compilers, which is no fault of their variants.
    engine_.throw_if_interrupted();
    Trial& trial = candidate.trial;
    if (trial.check.is_correct()) trial.check = worker_.check(candidate.runnable);
    if (trial.check.is_correct()) trial.signature = signature_of(candidate.runnable, trial.check.trace);
    while (trial.check.is_correct() && wants_repeat(trial)) time(trial, candidate.runnable);
    journal_.add(trial, seconds_spent());
    keep(candidate.index, std::move(trial));
    engine_.progress({label(), "variant", std::ssize(trials_), std::ssize(space_.variants())});
  }

  [[nodiscard]] bool wants_repeat(const Trial& trial) const {
    if (trial.seconds.empty()) return !timed_.contains(trial.signature);
    const double fastest = std::ranges::min(trial.seconds);
    return trial.seconds.size() < first_repeats &&
           fastest < std::max(hopeless_seconds, hopeless_slowness * best_seconds_);
  }

  void time(Trial& trial, const Runnable& runnable) {
    Measurement run = worker_.time(runnable);
    if (!run.is_correct()) {
      trial.check = std::move(run);
      return;
    }
    trial.seconds.push_back(run.seconds);
    trial.job_seconds.push_back(run.jobs[sweep_.job].seconds);
  }

  void keep(std::size_t index, Trial trial) {
    if (trial.check.is_correct() && !trial.seconds.empty()) {
      timed_.emplace(trial.signature, median(trial.seconds));
      best_seconds_ = std::min(best_seconds_, median(trial.seconds));
    }
    const bool has_time = trial.check.is_correct() && timed_.contains(trial.signature);
    search_.record(index, has_time ? std::optional(timed_[trial.signature]) : std::nullopt);
    trials_[index] = std::move(trial);
  }

  // The fastest few, and the default.
  [[nodiscard]] std::vector<std::size_t> finalists() const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const auto& [index, trial] : trials_) {
      if (trial.check.is_correct() && !trial.seconds.empty())
        ranked.emplace_back(median(trial.seconds), index);
    }
    std::ranges::sort(ranked);
    std::vector<std::size_t> chosen;
    for (const auto& [seconds, index] : ranked) {
      const bool is_close =
          chosen.size() < most_challengers && seconds <= challenger_slowness * ranked[0].first;
      if (is_close || index == 0) chosen.push_back(index);
    }
    return chosen;
  }

  // The repeats that picked the finalists flatter them, so all are timed afresh. False if one of them fails.
  bool hold_finals() {
    Batch batch = compile(plan(finalists()), engine_.jit());
    engine_.throw_if_interrupted();
    const auto has_failed = [&](const Candidate& one) {
      if (!one.trial.check.is_correct()) trials_[one.index].check = one.trial.check;
      return !one.trial.check.is_correct();
    };
    for (Candidate& one : batch) {
      if (one.trial.check.is_correct()) one.trial.check = worker_.check(one.runnable);
      if (has_failed(one)) return false;
    }
    for (std::size_t round = 0; wants_round(batch, round); ++round) {
      engine_.progress({label() + " finals", "round", static_cast<std::int64_t>(round), most_rounds});
      for (std::size_t i = 0; i < batch.size(); ++i) {
        Candidate& one = batch[(i + round) % batch.size()];
        time(one.trial, one.runnable);
        if (has_failed(one)) return false;
      }
    }
    for (const Candidate& one : batch) {
      Trial& trial = trials_[one.index];
      trial.seconds = one.trial.seconds;
      trial.job_seconds = one.trial.job_seconds;
      trial.is_finalist = true;
    }
    return true;
  }

  [[nodiscard]] bool wants_round(const Batch& batch, std::size_t rounds_done) const {
    if (rounds_done < least_rounds) return true;
    if (rounds_done >= most_rounds || seconds_spent() >= budget_seconds_) return false;
    const auto leader =
        std::ranges::min_element(batch, {}, [](const auto& one) { return median(one.trial.seconds); });
    return std::ranges::any_of(batch, [&](const Candidate& one) {
      return &one != &*leader && !is_clearly_faster(leader->trial, one.trial);
    });
  }

  void conclude() {
    engine_.progress({label(), "variant", 1, 1});
    sweep_.legal_variants = space_.variants().size();
    sweep_.tried_variants = trials_.size();
    for (auto& [index, trial] : trials_) sweep_.trials.emplace_back(std::move(trial)).is_default = index == 0;
    // A search of a large space has no use for a list of all that it never looked at.
    if (sweep_.tried_variants == sweep_.legal_variants) {
      for (const auto& [macros, reason] : space_.excluded())
        sweep_.trials.push_back({macros, {Verdict::constraints, reason}});
    }
    rank(sweep_);
    if (sweep_.failure.empty() && sweep_.winner() == nullptr) sweep_.failure = "no variant is correct";
    for (Trial& trial : sweep_.trials) trial.is_winner &= sweep_.failure.empty();
  }

  Sweep& sweep_;
  const Space& space_;
  Engine& engine_;
  WorkerProcess& worker_;
  Journal& journal_;
  double budget_seconds_;
  Target target_;
  Stopwatch stopwatch_;
  GuidedSearch search_;
  std::map<std::size_t, Trial> trials_;  // By index in the space.
  std::map<std::string, double> timed_;  // Seconds by signature.
  double best_seconds_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Runnable make_runnable(const PlannedStep& step, Jit& jit, const Target& target) {
  Runnable runnable{macros_of(step), {}};
  for (const Jit::Outcome& outcome : jit.get_all(compile_requests(step, target))) {
    if (outcome.error) std::rethrow_exception(outcome.error);
    runnable.binaries.push_back(outcome.binary);
  }
  return runnable;
}

void sweep_job(Sweep& sweep, const Space& space, Engine& engine, WorkerProcess& worker, Journal& journal,
               double budget_seconds) {
  JobSweep(sweep, space, engine, worker, journal, budget_seconds).run();
}

}  // namespace kiln::tune
