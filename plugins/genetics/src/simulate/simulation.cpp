#include "simulate/simulation.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <utility>

#include "common/tasks.hpp"
#include "kernels/simulate/phases.cuh"
#include "simulate/workspace.hpp"

namespace kiln::genetics::simulate {
namespace {

/// Batches of one size, so that the last does not leave the device half idle.
std::int64_t batch_for(const Schedule& schedule, std::int64_t replicates) {
  return ceil_div(replicates, ceil_div(replicates, schedule.largest_batch));
}

class Simulation : public Task {
 public:
  Simulation(Context& context, const Model& model, const Schedule& schedule, std::int64_t replicates)
      : context_(context),
        model_(model),
        schedule_(schedule),
        batch_(batch_for(schedule, replicates)),
        workspace_(empty_workspace()) {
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
    if (genome_.knots == nullptr) {
      clear_sample(slab);
      make_tables();
    }
    const ArrayView& summary = slab.output("summary");
    const Range replicates = summary.range(0);
    for (std::int64_t done = 0; done < replicates.size();) {
      slots_ = std::min(batch_, replicates.size() - done);
      timeline_.first_replicate = static_cast<int>(replicates.begin + done);
      timeline_.summary = summary.as<Statistics>() + done;
      timeline_.series = slab.output("series").as<Statistics>() + done * schedule_.records;
      if (try_batch()) done += slots_;
    }
  }

  void finish(const Slab& /*whole_ports*/) override {
    context_.report("generations", timeline_.generations);
    context_.report("morgans", static_cast<double>(genome_.genetic_length) / morgan_scale);
    context_.report("founder_sites", founder_sites_);
    context_.report("round_generations", schedule_.round);
    context_.report("planned_columns", schedule_.capacity);
    context_.report("columns", workspace_->arena().capacity);
  }

 private:
  [[nodiscard]] std::unique_ptr<Workspace> empty_workspace() const {
    return std::make_unique<Workspace>(context_, Workspace::Sizes::of(model_, schedule_), batch_);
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

  /// The sample stays empty where none is asked for, or the first replicate is another task's.
  void clear_sample(const Slab& slab) {
    if (ports_.sample_bits != nullptr)
      context_.fill(ports_.sample_bits, 0, slab.output("haplotypes").bytes());
    if (ports_.sample_table == nullptr) return;
    const std::vector<Site> unused(std::int64_t{ports_.sample_words} * sites_per_word);
    context_.upload(ports_.sample_table, unused.data(), unused.size() * sizeof(Site));
  }

  /// These depend on the founders' sites, which planning does not see.
  void make_tables() {
    const Effects& effects = model_.effects;
    std::vector<Site> sites;
    if (model_.founders) sites = fetch<Site>(context_, ports_.founder_table, model_.founder_columns());
    if (model_.founders && model_.mutations_per_gamete == 0 && columns_in_order(sites).empty())
      refuse("the founders have no usable site and there is no mutation, so nothing could ever vary");
    const GenomeTables tables =
        lay_out_genome(context_, model_.karyotype, sites,
                       effects.table ? effects.table->of_sites(sites, model_.karyotype.names, context_)
                                     : std::vector<double>());
    founder_sites_ = static_cast<int>(tables.founder_sites.size());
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
  bool try_batch() {
    try {
      run_batch();
      return true;
    } catch (const Error& error) {
      if (error.status() != Status::out_of_memory || batch_ == 1) throw;
    }
    batch_ = ceil_div(slots_, 2);
    workspace_.reset();
    workspace_ = empty_workspace();
    return false;
  }

  void run_batch() {
    const bool is_sample_used = ports_.sample_bits != nullptr || ports_.sample_table != nullptr;
    ports_.sample_size =
        is_sample_used && timeline_.first_replicate == 0 ? static_cast<int>(schedule_.sampled.size()) : 0;
    const int last = timeline_.generations + (ports_.sample_size > 0 ? 1 : 0);
    workspace_->reset(slots_, founder_sites_);
    columns_ = founder_sites_;
    if (schedule_.is_resident) {
      run_resident(last);
    } else {
      for (int generation = 0; generation <= last; ++generation) run_generation(generation);
    }
    const int sample_columns = checked_progress().front().columns[renewals_through(timeline_, last) & 1];
    if (ports_.sample_size > 0 && sample_columns > ports_.sample_words * sites_per_word) {
      refuse("{} sites segregate, more than the sample was planned for; set 'columns' to that",
             sample_columns);
    }
  }

  /// A launch takes whole rounds, and few enough that an interruption is soon noticed.
  void run_resident(int last) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::duration<double> launch_time(0.25);
    constexpr double fastest_rise = 8;
    std::int64_t rounds = 1;
    for (std::int64_t reached = 0; reached < last;) {
      reached = std::min<std::int64_t>(reached + rounds * std::max(schedule_.round, 1), last);
      const Clock::time_point start = Clock::now();
      do {
        launch("breed", {{"last_generation", static_cast<int>(reached)}});
      } while (make_room());
      const double rise = std::min(launch_time / (Clock::now() - start), fastest_rise);
      rounds = std::max<std::int64_t>(static_cast<std::int64_t>(rise * static_cast<double>(rounds)), 1);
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
    for (std::size_t slot = 0; slot < all.size(); ++slot) {
      if (all[slot].slow_at != 0 && !std::exchange(has_warned_, true)) {
        context_.warn(fmt::format(
            "replicate {} is slow: in generation {}, a deme's best fitness is hundreds of times its mean or "
            "more, and a parent takes as many tries to draw; weaker selection or truncation is faster",
            timeline_.first_replicate + slot + 1, all[slot].slow_at - 1));
      }
      if (all[slot].extinct_at == 0) continue;
      refuse("replicate {} died out: in generation {}, every individual of a deme had a fitness of 0",
             timeline_.first_replicate + slot + 1, all[slot].extinct_at - 1);
    }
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
  int founder_sites_ = 0;
  bool has_warned_ = false;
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
