// Plans genetics.simulate.
#include "simulate/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>

#include "simulate/forecast.hpp"
#include "simulate/records.hpp"
#include "simulate/simulation.hpp"
#include "simulate/workspace.hpp"

namespace kiln::genetics {
namespace simulate {
namespace {

std::optional<HaplotypeLayout> founders_of(const Step& step) {
  if (!step.has_input("haplotypes") && !step.has_input("sites")) return {};
  if (!step.has_input("haplotypes") || !step.has_input("sites"))
    refuse("founders need both inputs, 'haplotypes' and 'sites'");
  HaplotypeLayout layout = HaplotypeLayout::of_inputs(step);
  if (layout.has_missing)
    refuse("the founders have missing calls; phase and impute them first, for example with Beagle");
  return layout;
}

Model read_model(Step& step) {
  Model model;
  model.founders = founders_of(step);
  model.karyotype = read_karyotype(step, model.founders);
  model.demography = read_demography(step, model.founders ? std::ssize(model.founders->individuals) : 0);
  model.mutations_per_gamete =
      step.param("mutation_rate").as_number() * static_cast<double>(model.karyotype.length());
  model.effects = read_effects(step, model.mutations_per_gamete > 0, model.founders.has_value());
  model.seed = step.param("random_seed").as_int();
  return model;
}

/// Only founders count: new mutations are rare, so visiting those carried is always the cheaper way.
bool has_dense_trait(const Model& model, double sites) {
  double affecting = model.effects.table ? static_cast<double>(model.effects.table->size()) : 0;
  double before = 0;
  for (const MutationClass& kind : model.effects.founder_classes) {
    if (kind.effect_sd > 0)
      affecting += (kind.cumulative_fraction - before) * static_cast<double>(model.founder_columns());
    before = kind.cumulative_fraction;
  }
  return affecting > 0.25 * sites;
}

/// Chooses the variants, and notes what the host must know of them.
void use_jobs(Step& step, const Model& model, double sites, Schedule& schedule) {
  const std::int64_t replicates = step.param("replicates").as_int();
  const std::int64_t individuals = model.demography.most_individuals();
  const std::int64_t vectors = ceil_div(static_cast<std::int64_t>(sites), vector_columns);
  // One block makes such a generation in the time of a launch, or there are blocks for the whole device.
  const std::int64_t work = individuals * (vectors + 16);
  const bool is_small =
      work <= (replicates >= 64 ? 1 << 19 : 8192 * std::max<std::int64_t>(replicates / 8, 1));
  const JobRequest request{.constants = {{"COUNTED_CLASSES", model.effects.counted_classes},
                                         {"LOOKUPS", model.effects.has_lookups},
                                         {"TRAIT", model.effects.has_trait}},
                           .facts = {{"individuals", individuals},
                                     {"vectors", vectors},
                                     {"replicates", replicates},
                                     {"chromosomes", model.karyotype.names.size()},
                                     {"dense_trait", has_dense_trait(model, sites)},
                                     {"is_small", is_small}}};
  const Value macros = step.use("breed", request);
  schedule.is_resident = member(macros, "KERNEL") == Value("resident");
  schedule.stores_masks = member(macros, "MASK") == Value("stored");
  if (!schedule.is_resident) step.use("upkeep", request);
  // Blocks of one thread are a CPU's.
  const std::int64_t blocks_at_once = member(macros, "BLOCK") == Value(1) ? 2 : 128;
  schedule.largest_batch = 128 * blocks_at_once;
}

void plan_memory(const Step& step, const Model& model, double sites, Schedule& schedule) {
  const Value& round = step.param("round_generations");
  schedule.round = best_round(model, sites, schedule.is_resident);
  if (schedule.round > 0 && !round.is_null()) schedule.round = static_cast<int>(round.as_int());
  const double columns = columns_for(model, sites, schedule.round);
  if (columns > most_columns || 2.0 * model.demography.most_individuals() * schedule.round > 2e9) {
    refuse(
        "about {:.3g} sites would segregate, in {:.3g} GB of haplotypes, which no device holds; for neutral "
        "sites, use a coalescent simulator",
        columns, columns * model.demography.most_individuals() / 2e9);
  }
  schedule.capacity = Workspace::capacity_for(static_cast<std::int64_t>(std::ceil(columns)));
  constexpr std::size_t batch_bytes = std::size_t{4} << 30;
  const std::size_t bytes = Workspace::Sizes::of(model, schedule).bytes_per_replicate();
  schedule.largest_batch = std::clamp<std::int64_t>(batch_bytes / bytes, 1, schedule.largest_batch);
}

/// Offspring are independent, so a deme's first ones are a random sample.
HaplotypeLayout plan_sample(const Step& step, const Model& model, double sites, Schedule& schedule) {
  HaplotypeLayout layout;
  layout.chromosomes = model.karyotype.names;
  const std::int64_t wanted = step.param("sample_size").as_int();
  if (wanted == 0) return layout;
  if (model.founders) layout.records = model.founders->records;
  const std::span<const Cohort> cohorts = model.demography.last_cohorts();
  for (std::size_t deme = 0; deme < cohorts.size(); ++deme) {
    const auto size = static_cast<int>(std::min<std::int64_t>(wanted, cohorts[deme].size));
    layout.add_population(model.demography.last_demes[deme], size);
    for (int i = 0; i < size; ++i) schedule.sampled.push_back(cohorts[deme].first + i);
  }
  // The port cannot grow, so it has a wide margin.
  const double mutants = sites - static_cast<double>(model.founder_columns());
  const double margin = schedule.round > 0 ? mutants + 4096 : 0;
  layout.words =
      std::max<std::int64_t>(ceil_div(static_cast<std::int64_t>(sites + margin), sites_per_word), 1);
  schedule.sample_words = static_cast<int>(layout.words);
  return layout;
}

}  // namespace
}  // namespace simulate

Plan plan_simulate(Step& step) {
  using namespace simulate;
  const auto model = std::make_shared<const Model>(read_model(step));
  const auto schedule = std::make_shared<Schedule>();
  const Value& columns = step.param("expected_sites");
  const double sites = std::min<double>(
      columns.is_null() ? expected_sites(*model) : std::max(columns.as_int(), model->founder_columns()),
      1e15);
  use_jobs(step, *model, std::min<double>(sites, most_columns), *schedule);
  plan_memory(step, *model, sites, *schedule);
  if (const Value& interval = step.param("record_every"); !interval.is_null()) {
    schedule->record_every =
        static_cast<int>(std::min<std::int64_t>(interval.as_int(), model->demography.generations));
    schedule->records = static_cast<int>(ceil_div(model->demography.generations, schedule->record_every)) + 1;
  }

  Plan plan;
  const std::int64_t replicates = step.param("replicates").as_int();
  plan.outputs["summary"] = records_spec(replicates, {}, model->effects.has_trait);
  plan.outputs["series"] = records_spec(replicates, schedule->records, model->effects.has_trait);
  plan_sample(step, *model, sites, *schedule).declare_outputs(plan);
  plan.splits.push_back({.axes = {{"summary", 0}, {"series", 0}}});
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return simulation_bytes(*model, *schedule, slab_capacity(split, max_items, replicates));
  };
  plan.sharing = Sharing::parallel;
  plan.start = [=](Context& context) {
    return start_simulation(context, *model, *schedule,
                            slab_capacity(context.split(), context.max_items(), replicates));
  };
  return plan;
}

}  // namespace kiln::genetics
