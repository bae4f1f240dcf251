#include "tune/tune.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <set>

#include "core/named.hpp"
#include "core/stopwatch.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/adapt.hpp"
#include "tune/candidate.hpp"
#include "tune/job_sweep.hpp"
#include "tune/winners.hpp"

namespace kiln::tune {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t largest_small_space = 64;
constexpr double large_space_seconds = 60;
constexpr double negligible_share = 0.02;

bool has_choice(const Pipeline& pipeline, int step, const Job& job, const Target& target,
                const Options& options) {
  if (!options.jobs.empty() && !contains(options.jobs, job.name)) return false;
  return Space(pipeline, step, job, target).variants().size() > 1;
}

// The id as its author wrote it: a sweep adds "[sigma=2]", and an implied step ".range".
std::string written_id(const std::string& id) { return id.substr(0, id.find_first_of("[.")); }

// What `--step` may call it. A step that was fused into it has no other kernel.
std::vector<std::string> names_of(const PlannedStep& step) {
  std::vector<std::string> names = {step.id, written_id(step.id)};
  if (!step.fusion) return names;
  for (const Value& id : step.fusion->ids)
    names.insert(names.end(), {id.as_string(), written_id(id.as_string())});
  return names;
}

std::set<int> named_steps(const Pipeline& pipeline, const std::string& id) {
  std::set<int> tunable;
  std::set<std::string> known;
  for (int index = 0; index < std::ssize(pipeline.steps); ++index) {
    const std::vector<std::string> names = names_of(pipeline.steps[index]);
    known.insert(names.begin(), names.end());
    if (contains(names, id) && !pipeline.steps[index].variants.empty()) tunable.insert(index);
  }
  if (!known.contains(id))
    refuse("{} has no step '{}'; {}", pipeline.path.string(), id, suggest(id, {known.begin(), known.end()}));
  if (tunable.empty()) refuse("step '{}' launches no kernel, so it cannot be tuned", id);
  return tunable;
}

class Tuner {
 public:
  Tuner(Engine& engine, PipelineRequest request, Device& device, Stations& stations, const Options& options)
      : engine_(engine),
        request_(std::move(request)),
        device_(device),
        stations_(stations),
        target_(device.target()),
        options_(options),
        winners_(engine, device.name()) {
    // What the look-up has to say is for runs.
    request_.find_tuned = [this](const Job& job, const VariantQuery& query) {
      return Tuned{winners_.find(job, query).macros};
    };
    pipeline_ = load_pipeline(request_, engine.registry());
  }

  Results run() {
    const std::vector<int> steps = steps_to_tune(pipeline_, options_, target_);
    results_ = {pipeline_.path.string(), device_.name(), engine_.jit().describe_compiler(target_)};
    for (const auto& station : stations_) results_.members.push_back(station->identity().name);
    if (steps.empty()) engine_.note("no step has more than one variant to try");
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const double left = options_.budget_seconds.value_or(0) - stopwatch_.seconds();
      tune_step(steps[i], stopwatch_.seconds() + left / static_cast<double>(steps.size() - i));
    }
    std::error_code ignored;
    for (const fs::path& journal : journals_) fs::remove(journal, ignored);
    return std::move(results_);
  }

 private:
  void tune_step(int index, double deadline) {
    // As a run does, so that variants are tuned for the slabs that they will get.
    const Budget budget = budget_of_station();
    static_cast<void>(schedule_and_adapt(pipeline_, target_, budget));
    SampleShape shape = choose_shape(index, budget);
    const Sample sample = capture_sample(engine_, pipeline_, index, shape, device_, {options_.memory});
    WorkerSetup setup{pipeline_.path,
                      request_.settings,
                      {},
                      device_.id(),
                      crowding() == 1 ? options_.memory : budget.device_bytes,
                      index,
                      pipeline_.steps[index].item_limit,
                      shape,
                      compile_inspection(engine_.jit(), target_)};
    // Not only those of the planned steps: the worker also checks the steps that `when` drops.
    for (const Plugin& plugin : engine_.registry().plugins()) setup.plugins.push_back(plugin.folder());
    hand_out(setup, sample);

    PlannedStep& step = pipeline_.steps[index];
    std::vector<const Job*> done;
    // A winner changes the other jobs' shares, and may bring other jobs in, so each turn looks afresh.
    for (auto waiting = waiting_jobs(index, done); !waiting.empty(); waiting = waiting_jobs(index, done)) {
      double shares = 0;
      for (const auto& [share, job] : waiting) shares += share;
      const auto [share, job] = waiting[0];
      done.push_back(job);
      tune_job(Space(pipeline_, index, *job, target_), step, sample,
               (deadline - stopwatch_.seconds()) * share / shares);
      step = replan(step, pipeline_, target_);
    }
    for (const auto& station : stations_) station->drop_step();
  }

  // The most stations that share one piece of hardware.
  [[nodiscard]] std::size_t crowding() const {
    std::map<std::string, std::size_t> counts;
    std::size_t most = 0;
    for (const auto& station : stations_) most = std::max(most, ++counts[station->identity().hardware]);
    return most;
  }

  [[nodiscard]] Budget budget_of_station() const {
    Budget budget = budget_for(&device_, {});
    budget.device_bytes /= crowding();
    if (options_.memory > 0) budget.device_bytes = std::min(budget.device_bytes, options_.memory);
    return budget;
  }

  void hand_out(const WorkerSetup& setup, const Sample& sample) {
    std::vector<std::future<void>> deliveries;
    deliveries.reserve(stations_.size());
    for (const auto& station : stations_) {
      deliveries.push_back(std::async(std::launch::async, &Station::take_step, station.get(), setup,
                                      std::cref(sample.file()), options_.timeout_seconds));
    }
    for (auto& delivery : deliveries) delivery.get();
  }

  // All variants run on one slab, so it must suit the one that wants the largest.
  [[nodiscard]] SampleShape choose_shape(int index, const Budget& budget) const {
    SampleShape usual = choose_sample(pipeline_, index, budget);
    if (usual.split < 0) return usual;
    const auto granule_of = [&](const PlannedStep& step) {
      return usual.split < std::ssize(step.plan.splits) ? step.plan.splits[usual.split].granule : 0;
    };
    Pipeline widest = pipeline_;
    for (const Variant& variant : pipeline_.steps[index].variants) {
      const Space space(pipeline_, index, *variant.job, target_);
      for (const std::size_t extreme : space.extremes()) {
        try {
          PlannedStep step = space.plan(space.variants()[extreme]);
          if (granule_of(step) <= granule_of(widest.steps[index])) continue;
          Pipeline wider = pipeline_;
          wider.steps[index] = std::move(step);
          if (choose_sample(wider, index, budget).split == usual.split) widest = std::move(wider);
        } catch (const Error&) {
          continue;  // It cannot be planned, or does not fit. The sweep gives it its verdict.
        }
      }
    }
    return choose_sample(widest, index, budget);
  }

  // The jobs still to sweep, with their shares of the step's time, the largest first.
  std::vector<std::pair<double, const Job*>> waiting_jobs(int index, const std::vector<const Job*>& done) {
    const PlannedStep& step = pipeline_.steps[index];
    std::vector<std::pair<double, const Job*>> waiting;
    for (const Variant& variant : step.variants) {
      if (!contains(done, variant.job) && has_choice(pipeline_, index, *variant.job, target_, options_))
        waiting.emplace_back(1, variant.job);
    }
    if (waiting.empty() || step.variants.size() == 1) return waiting;
    Measurement profile = profile_of(step);
    if (!profile.is_correct() || profile.seconds <= 0) return waiting;

    for (auto& [share, job] : waiting)
      share = std::max(profile.jobs[job->name].seconds / profile.seconds, 1e-9);
    std::ranges::stable_sort(waiting, std::greater(), [](const auto& entry) { return entry.first; });
    if (waiting[0].first >= negligible_share || !step.sweep.empty() || !options_.jobs.empty()) return waiting;
    for (const auto& [share, job] : waiting) {
      engine_.note(fmt::format("{}/{}: skipped, as it takes {:.1f}% of the step's time", step.id, job->name,
                               100 * share));
    }
    return {};
  }

  Measurement profile_of(const PlannedStep& step) {
    try {
      return stations_[0]->time(make_runnable(step, engine_.jit(), target_));
    } catch (const Error& error) {
      if (error.status() != Status::compile) throw;
      return {Verdict::compile};
    }
  }

  void tune_job(const Space& space, const PlannedStep& step, const Sample& sample, double budget_share) {
    const Job& job = space.job();
    const Slab& slab = sample.slabs()[0];
    Sweep sweep{step.id, job.name, name_of(step.accuracy), ""};
    std::vector<std::string> ports;
    for (const auto* views : {&slab.inputs, &slab.outputs}) {
      for (const auto& [port, view] : *views) {
        sweep.port_bytes += view.bytes();
        ports.push_back(port + " " + Value::list_of(view.shape).to_string());
      }
    }
    if (!step.ragged_ports().empty()) ports.push_back(fmt::format("{} items", slab.items.size()));
    sweep.slab = join(ports);
    if (job.work) sweep.work_unit = job.work->unit;

    const auto source_now = [&] {
      return source_digest(job, space.query().request.constants, engine_.jit());
    };
    Winner winner{Case::of(job, space.query(), device_.name()), source_now(), results_.compiler, {}};
    const std::string conditions = conditions_of(space, sweep);
    Journal journal(journals_.emplace_back(winners_.journal_path(winner.tuned_for, step.id)), conditions);
    const double unbudgeted = space.variants().size() <= largest_small_space
                                  ? std::numeric_limits<double>::infinity()
                                  : large_space_seconds;
    engine_.note(
        fmt::format("{}/{}: {} variants, on {}", step.id, job.name, space.variants().size(), sweep.slab));
    sweep_job(sweep, space, engine_, stations_, journal, options_.budget_seconds ? budget_share : unbudgeted);

    if (winner.source_digest != source_now()) {
      sweep.failure = "its source changed during the sweep";
      for (Trial& trial : sweep.trials) trial.is_winner = false;
    } else if (const Trial* best = sweep.winner(); best != nullptr && sweep.tried_variants > 1) {
      winner.macros = best->macros;
      winners_.store(winner);
    }
    if (options_.on_sweep) options_.on_sweep(sweep);
    results_.sweeps.push_back(std::move(sweep));
  }

  // What must be as it was for the trials of an interrupted sweep to hold.
  std::string conditions_of(const Space& space, const Sweep& sweep) {
    Value::List conditions = {sweep.step,           sweep.slab,     options_.timeout_seconds,
                              results_.compiler,    pipeline_.text, pipeline_.variables,
                              space.job().reference};
    for (const Variant& variant : space.plan(space.variants()[0]).variants) {
      conditions.emplace_back(source_digest(*variant.job, variant.request.constants, engine_.jit()));
      conditions.emplace_back(variant.macros);
    }
    return Value(conditions).to_string();
  }

  Engine& engine_;
  PipelineRequest request_;
  Device& device_;
  Stations& stations_;
  Target target_;
  const Options& options_;
  Stopwatch stopwatch_;
  Winners winners_;
  Pipeline pipeline_;
  Results results_;
  std::vector<fs::path> journals_;
};

}  // namespace

std::vector<int> steps_to_tune(const Pipeline& pipeline, const Options& options, const Target& target) {
  std::set<int> named;
  for (const std::string& id : options.steps) named.merge(named_steps(pipeline, id));
  std::vector<int> chosen;
  std::vector<std::string> jobs;
  for (int index = 0; index < std::ssize(pipeline.steps); ++index) {
    const PlannedStep& step = pipeline.steps[index];
    if (!named.empty() && !named.contains(index)) continue;
    for (const Variant& variant : step.variants) jobs.push_back(variant.job->name);
    const auto is_open = [&](const Variant& variant) {
      return has_choice(pipeline, index, *variant.job, target, options);
    };
    if (std::ranges::any_of(step.variants, is_open)) chosen.push_back(index);
  }
  for (const std::string& job : options.jobs) {
    if (!contains(jobs, job)) refuse("no step to tune has the job '{}'; {}", job, suggest(job, jobs));
  }
  return chosen;
}

Results tune_pipeline(Engine& engine, PipelineRequest request, Device& device, Stations& stations,
                      const Options& options) {
  const Station::Identity& first = stations[0]->identity();
  for (const auto& station : stations) {
    const Station::Identity& other = station->identity();
    if (other.product == first.product) continue;
    refuse("times on different devices cannot be compared, but {} has {} and {} has {}; tune each kind alone",
           first.name, first.product, other.name, other.product);
  }
  return Tuner(engine, std::move(request), device, stations, options).run();
}

}  // namespace kiln::tune
