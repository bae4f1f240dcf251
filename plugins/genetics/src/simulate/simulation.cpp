#include "simulate/simulation.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <optional>
#include <utility>

#include "kernels/simulate/phases.cuh"
#include "simulate/findings.hpp"
#include "simulate/workspace.hpp"

namespace kiln::genetics::simulate {
namespace {

using Clock = std::chrono::steady_clock;

/// Batches of one size, so that the last does not leave the device half idle.
std::int64_t batch_for(const Schedule& schedule, std::int64_t replicates) {
  return ceil_div(replicates, ceil_div(replicates, schedule.largest_batch));
}

class Simulation : public Task {
 public:
  Simulation(Context& context, const Model& model, const Schedule& schedule, std::int64_t replicates)
      : context_(context), model_(model), schedule_(schedule), batch_(batch_for(schedule, replicates)) {
    renew_workspace(schedule.capacity);
    const Demography& demography = model.demography;
    timeline_.stages = keep(demography.stages);
    timeline_.cohorts = keep(demography.cohorts);
    timeline_.sources = keep(demography.sources);
    timeline_.seed = model.seed;
    timeline_.stage_count = static_cast<int>(demography.stages.size());
    timeline_.most_cohorts = demography.most_cohorts();
    timeline_.most_individuals = demography.most_individuals();
    timeline_.generations = demography.generations;
    timeline_.round = schedule.round;
    timeline_.record_every = schedule.record_every;
    timeline_.records = schedule.records;
  }

  void run(const Slab& slab) override {
    connect(slab);
    if (genome_.knots == nullptr) make_tables();
    const std::int64_t replicates = slab.output("summary").shape[0];
    std::optional<State> saved = context_.saved_within_slab();
    done_ = saved ? restore_rows(*saved, slab) : 0;
    while (done_ < replicates) {
      if (!try_batch(slab, std::exchange(saved, {}))) continue;
      done_ += std::exchange(slots_, 0);
      if (done_ < replicates && context_.wants_save_within_slab()) context_.save_within_slab(save_rows(slab));
    }
  }

  State save(const Slab& whole_ports) override {
    State state;
    state.put("findings", findings_);
    for (const char* port : sample_ports) {
      if (!has_sample_ || !whole_ports.outputs.contains(port)) continue;
      const ArrayView& sample = whole_ports.output(port);
      save_memory(context_, state, port, sample.data, sample.bytes());
    }
    return state;
  }

  void restore(const State& state, const Slab& whole_ports) override {
    findings_.add(state.get<Findings>("findings"));
    for (const char* port : sample_ports) {
      if (!state.has(port)) continue;
      const ArrayView& sample = whole_ports.output(port);
      restore_memory(context_, state, port, sample.data, sample.bytes());
      has_sample_ = true;
    }
  }

  void finish(const Slab& whole_ports) override {
    if (!has_sample_) clear_sample(whole_ports);
    findings_.report(context_, model_, schedule_);
  }

 private:
  static constexpr std::array sample_ports = {"haplotypes", "sites"};
  static constexpr std::array row_ports = {"summary", "series"};

  /// The slab's rows so far, with those that the batch under way has begun.
  State save_rows(const Slab& slab) {
    State state = save(slab);
    state.put("finished_replicates", done_);
    state.put("begun_replicates", done_ + slots_);
    for (const char* port : row_ports) {
      const ArrayView& rows = slab.output(port);
      save_memory(context_, state, port, rows.data, rows.bytes() / rows.shape[0] * (done_ + slots_));
    }
    return state;
  }

  /// Returns the replicates that were done.
  std::int64_t restore_rows(const State& state, const Slab& slab) {
    restore(state, slab);
    for (const char* port : row_ports) {
      const ArrayView& rows = slab.output(port);
      const std::int64_t begun = std::min(state.get<std::int64_t>("begun_replicates"), rows.shape[0]);
      restore_memory(context_, state, port, rows.data, rows.bytes() / rows.shape[0] * begun);
    }
    return state.get<std::int64_t>("finished_replicates");
  }

  /// Where a batch stood when it was saved.
  struct Checkpoint {
    std::int64_t batch;
    int capacity;
    int generation;  ///< The last that was made.
  };

  [[nodiscard]] int matrix_of(int generation) const {
    return (generation + renewals_through(timeline_, generation)) & 1;
  }

  void offer_checkpoint(const Slab& slab, int generation) {
    const std::chrono::duration<double> worked = Clock::now() - began_;
    if (generation >= timeline_.generations || !workspace_->is_worth_saving(worked.count())) return;
    // Asked last, since the engine times a save from its answer.
    if (!context_.wants_save_within_slab()) return;
    State state = save_rows(slab);
    state.put("checkpoint", Checkpoint{batch_, workspace_->arena().capacity, generation});
    workspace_->save(state, matrix_of(generation));
    context_.save_within_slab(state);
  }

  void renew_workspace(int capacity) {
    Workspace::Sizes sizes = Workspace::Sizes::of(model_, schedule_);
    sizes.capacity = capacity;
    workspace_.reset();
    workspace_ = std::make_unique<Workspace>(context_, sizes, batch_);
  }

  template <class T>
  const T* keep(const std::vector<T>& table) {
    return table.empty() ? nullptr : tables_.emplace_back(context_.upload(table)).template as<T>();
  }

  void connect(const Slab& slab) {
    if (model_.founders) {
      ports_.founder_bits = slab.input("haplotypes").as<unsigned>();
      ports_.founder_table = slab.input("sites").as<Site>();
      ports_.founder_words = static_cast<int>(model_.founders->words);
    }
    if (slab.outputs.contains("haplotypes")) ports_.sample_bits = slab.output("haplotypes").as<unsigned>();
    if (slab.outputs.contains("sites")) ports_.sample_table = slab.output("sites").as<Site>();
    ports_.sample_words = schedule_.sample_words;
  }

  /// The sample is empty where none is asked for.
  void clear_sample(const Slab& slab) {
    if (slab.outputs.contains("haplotypes"))
      context_.fill(slab.output("haplotypes").data, 0, slab.output("haplotypes").bytes());
    if (!slab.outputs.contains("sites")) return;
    const std::vector<Site> unused(std::int64_t{schedule_.sample_words} * sites_per_word);
    context_.upload(slab.output("sites").data, unused.data(), unused.size() * sizeof(Site));
  }

  /// These depend on the founders' sites, which planning does not see.
  void make_tables() {
    const Effects& effects = model_.effects;
    std::vector<Site> sites;
    if (model_.founders) {
      sites = context_.download<Site>(ports_.founder_table, model_.founder_columns());
      model_.founders->check(sites);
    }
    if (model_.founders && model_.mutations_per_gamete == 0 && columns_in_order(sites).empty())
      refuse("the founders have no usable site and there is no mutation, so nothing could ever vary");
    const GenomeTables tables =
        lay_out_genome(context_, model_.karyotype, sites,
                       effects.table ? effects.table->of_sites(sites, model_.karyotype.names, context_)
                                     : std::vector<double>());
    findings_.founder_sites = std::ssize(tables.founder_sites);
    findings_.genetic_length = tables.knots.back().genetic;
    ports_.founder_sites = keep(tables.founder_sites);
    ports_.founder_classes = keep(effects.founder_classes);
    ports_.founder_class_count = static_cast<int>(effects.founder_classes.size());
    ports_.sampled = keep(schedule_.sampled);
    genome_ = {.chromosomes = keep(tables.chromosomes),
               .knots = keep(tables.knots),
               .classes = keep(effects.mutation_classes),
               .length = tables.knots.back().coordinate,
               .genetic_length = tables.knots.back().genetic,
               .mutations_per_gamete = model_.mutations_per_gamete,
               .chromosome_count = static_cast<int>(tables.chromosomes.size()),
               .knot_count = static_cast<int>(tables.knots.size()),
               .class_count = static_cast<int>(effects.mutation_classes.size())};
  }

  /// False if the matrices outgrew the memory. The batch is then halved, which changes no replicate's result.
  bool try_batch(const Slab& slab, std::optional<State> saved) {
    try {
      const int first = begin_batch(slab, saved);
      saved.reset();
      run_batch(slab, first);
      return true;
    } catch (const Error& error) {
      if (error.status() != Status::out_of_memory || batch_ == 1) throw;
    }
    batch_ = ceil_div(slots_, 2);
    renew_workspace(schedule_.capacity);
    return false;
  }

  /// Returns the first generation that is still to be made.
  int begin_batch(const Slab& slab, const std::optional<State>& saved) {
    std::optional<Checkpoint> checkpoint;
    if (saved && saved->has("checkpoint")) checkpoint = saved->get<Checkpoint>("checkpoint");
    if (checkpoint) batch_ = checkpoint->batch;
    const ArrayView& summary = slab.output("summary");
    slots_ = std::min(batch_, summary.shape[0] - done_);
    timeline_.first_replicate = static_cast<int>(summary.offset[0] + done_);
    timeline_.summary = summary.as<Statistics>() + done_;
    timeline_.series = slab.output("series").as<Statistics>() + done_ * schedule_.records;
    const bool is_sample_used = ports_.sample_bits != nullptr || ports_.sample_table != nullptr;
    ports_.sample_size =
        is_sample_used && timeline_.first_replicate == 0 ? static_cast<int>(schedule_.sampled.size()) : 0;

    if (checkpoint) renew_workspace(checkpoint->capacity);
    columns_ = static_cast<int>(findings_.founder_sites);
    workspace_->reset(slots_, columns_);
    if (!saved || !checkpoint) return 0;
    workspace_->restore(*saved, matrix_of(checkpoint->generation));
    make_room();  // The room is there, but this also counts the columns.
    return checkpoint->generation + 1;
  }

  void run_batch(const Slab& slab, int first) {
    const int last = timeline_.generations + (ports_.sample_size > 0 ? 1 : 0);
    if (schedule_.is_resident) {
      run_resident(slab, first, last);
    } else {
      for (int generation = first; generation <= last; ++generation) {
        run_generation(generation);
        offer_checkpoint(slab, generation);
      }
    }
    const int sample_columns = checked_progress().front().columns[renewals_through(timeline_, last) & 1];
    if (ports_.sample_size == 0) return;
    if (sample_columns > ports_.sample_words * sites_per_word) {
      refuse("{} sites segregate, more than the sample was planned for; set 'expected_sites' to that",
             sample_columns);
    }
    has_sample_ = true;
  }

  /// A launch takes whole rounds, and few enough that an interruption is soon noticed.
  void run_resident(const Slab& slab, int first, int last) {
    constexpr std::chrono::duration<double> launch_time(0.25);
    constexpr double fastest_rise = 8;
    std::int64_t rounds = 1;
    for (int reached = std::max(first - 1, 0); reached < last;) {
      reached =
          static_cast<int>(std::min<std::int64_t>(reached + rounds * std::max(schedule_.round, 1), last));
      const Clock::time_point start = Clock::now();
      do {
        launch("breed", {{"last_generation", reached}});
      } while (make_room());
      const double rise = std::min(launch_time / (Clock::now() - start), fastest_rise);
      rounds = std::max<std::int64_t>(static_cast<std::int64_t>(rise * static_cast<double>(rounds)), 1);
      offer_checkpoint(slab, reached);
    }
  }

  void run_generation(int generation) {
    const Effects& effects = model_.effects;
    unsigned phases =
        phases_of(timeline_, generation, effects.has_trait, effects.selection.scheme, schedule_.stores_masks);
    for (; phases != 0; phases &= phases - 1) {
      const auto phase = static_cast<Phase>(std::countr_zero(phases));
      run_phase(phase, generation);
      if (phase == Phase::survey && make_room()) {
        run_phase(Phase::tally, generation);
        run_phase(Phase::survey, generation);
      }
    }
  }

  void run_phase(Phase phase, int generation) {
    const int stage = model_.demography.stage_of(generation);
    launch(holds(team_phases, phase) ? "breed" : "upkeep",
           {{"phase", phase},
            {"generation", generation},
            {"stage", stage},
            {"renewals", renewals_through(timeline_, generation)},
            {"items", std::max<std::int64_t>(items_of(phase, model_.demography.stages[stage]), 1)}});
  }

  /// The threads or teams that a phase can keep busy. With fewer it only takes longer.
  [[nodiscard]] std::int64_t items_of(Phase phase, const Stage& stage) const {
    if (holds(single_block_phases, phase)) return 1;
    if (holds(team_phases, phase) || phase == Phase::assess) return stage.individuals;
    const std::int64_t vectors = vectors_for(columns_);
    const std::int64_t words = vectors * (vector_columns / sites_per_word);
    const auto strips = [](std::int64_t individuals, int rows) { return ceil_div(2 * individuals, rows); };
    switch (phase) {
      case Phase::tally:
        return strips(stage.parents, tally_rows) * vectors;
      case Phase::move:
      case Phase::sample:
        return strips(stage.parents, move_rows) * words;
      case Phase::found:
        return strips(stage.individuals, move_rows) * words;
      case Phase::count:
        return strips(stage.individuals, count_rows) * words;
      default:
        return std::max(columns_, stage.individuals);
    }
  }

  void launch(std::string_view job, std::vector<NamedArgument> arguments) {
    arguments.insert(arguments.end(), {{"genome", genome_},
                                       {"selection", model_.effects.selection},
                                       {"timeline", timeline_},
                                       {"ports", ports_},
                                       {"arena", workspace_->arena()},
                                       {"slots", slots_}});
    context_.launch(job, arguments);
  }

  [[nodiscard]] std::vector<Progress> checked_progress() {
    std::vector<Progress> all = workspace_->progress();
    int replicate = timeline_.first_replicate;
    for (const Progress& progress : all) findings_.note(context_, replicate++, progress);
    return all;
  }

  /// Whether the workspace had to grow, so that the last survey must be repeated.
  bool make_room() {
    columns_ = 0;
    for (const Progress& progress : checked_progress())
      columns_ = std::max({columns_, progress.columns[0], progress.columns[1]});
    if (columns_ <= workspace_->arena().capacity) return false;
    workspace_->grow(columns_);
    return true;
  }

  Context& context_;
  const Model& model_;
  const Schedule& schedule_;
  std::int64_t batch_;
  std::unique_ptr<Workspace> workspace_;
  std::vector<Buffer> tables_;
  Genome genome_{};
  Timeline timeline_{};
  Ports ports_{};
  Clock::time_point began_ = Clock::now();
  Findings findings_;
  bool has_sample_ = false;
  std::int64_t done_ = 0;   ///< The replicates of the slab that are finished.
  std::int64_t slots_ = 0;  ///< The replicates of the batch under way,
  int columns_ = 0;         ///< and the most columns that one has.
};

}  // namespace

std::size_t simulation_bytes(const Model& model, const Schedule& schedule, std::int64_t replicates) {
  std::int64_t knots = std::ssize(model.karyotype.names) + 1;
  if (model.karyotype.map) {
    for (const std::string& name : model.karyotype.names)
      knots += std::ssize(model.karyotype.map->chromosome(name).positions);
  }
  const Demography& demography = model.demography;
  const std::size_t tables = buffer_bytes(demography.stages) + buffer_bytes(demography.cohorts) +
                             buffer_bytes(demography.sources) + buffer_bytes(model.effects.mutation_classes) +
                             buffer_bytes(model.effects.founder_classes) + buffer_bytes(schedule.sampled) +
                             buffer_bytes<Knot>(knots) +
                             buffer_bytes<Chromosome>(std::ssize(model.karyotype.names)) +
                             buffer_bytes<FounderSite>(model.founder_columns());
  const std::size_t padding = 4 * buffer_bytes<char>(1);  // For the workspace's buffers.
  // Not `batch_for`, which can fall as the replicates rise.
  return tables + padding +
         std::min(replicates, schedule.largest_batch) *
             Workspace::Sizes::of(model, schedule).bytes_per_replicate();
}

std::unique_ptr<Task> start_simulation(Context& context, const Model& model, const Schedule& schedule,
                                       std::int64_t replicates) {
  return std::make_unique<Simulation>(context, model, schedule, replicates);
}

}  // namespace kiln::genetics::simulate
