#include "simulate/demography.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <limits>
#include <numeric>
#include <utility>

#include "common/demes.hpp"

namespace kiln::genetics::simulate {
namespace {

constexpr double most_alive = 1e8;
constexpr double most_generations = 1e9;
/// Planning looks at each generation in which a size changes. These keep it to seconds and a gigabyte.
constexpr std::size_t most_sources = 10'000'000;
constexpr std::size_t most_planning_steps = 5'000'000'000;

/// A deme in one generation.
struct Living {
  int deme = 0;
  int size = 0;
  double cloning = 0;
  double selfing = 0;
  std::vector<double> ancestry = {};  ///< For each deme, the chance that an offspring's parents are in it.

  bool operator==(const Living&) const = default;
};
using Generation = std::vector<Living>;

/// Follows a lineage back over one generation, through the pulses and the beginnings of demes in the order of
/// time. A generation at the time of a pulse is the parents' one. As the specification has it, only those
/// whom no pulse brought can be migrants.
std::vector<double> ancestry_of(const DemesModel& model, int deme, double time) {
  std::vector<double> chances(model.demes.size());
  chances[deme] = 1;
  const auto migrate = [&](double share) {
    for (const Migration& migration : model.migrations) {
      if (migration.dest != deme || migration.start_time <= time || migration.end_time > time) continue;
      chances[migration.source] += share * migration.rate;
      chances[deme] -= share * migration.rate;
    }
  };
  const auto divert = [&](int from, const std::vector<int>& to, const std::vector<double>& proportions) {
    const double chance = chances[from];
    for (std::size_t i = 0; i < to.size(); ++i) {
      chances[to[i]] += chance * proportions[i];
      chances[from] -= chance * proportions[i];
    }
  };
  const auto leave_demes_begun_before = [&](double limit) {
    for (auto index = static_cast<int>(model.demes.size()) - 1; index >= 0; --index) {
      if (model.demes[index].start_time() >= limit) continue;
      divert(index, model.demes[index].ancestors, model.demes[index].proportions);
      chances[index] = 0;
    }
  };
  const auto is_due = [&](const Pulse& pulse) { return pulse.time > time && pulse.time <= time + 1; };
  auto own_pulses = std::ranges::count_if(
      model.pulses, [&](const Pulse& pulse) { return pulse.dest == deme && is_due(pulse); });
  double unreplaced = 1;
  if (own_pulses == 0) migrate(unreplaced);
  for (auto pulse = model.pulses.rbegin(); pulse != model.pulses.rend(); ++pulse) {
    if (!is_due(*pulse)) continue;
    leave_demes_begun_before(pulse->time);
    divert(pulse->dest, pulse->sources, pulse->proportions);
    if (pulse->dest != deme) continue;
    unreplaced *= 1 - std::accumulate(pulse->proportions.begin(), pulse->proportions.end(), 0.0);
    if (--own_pulses == 0) migrate(unreplaced);
  }
  leave_demes_begun_before(std::nextafter(time + 1, std::numeric_limits<double>::infinity()));
  return chances;
}

Generation living_at(const Step& step, const DemesModel& model, double time) {
  Generation living;
  double total = 0;
  for (int index = 0; index < std::ssize(model.demes); ++index) {
    const Deme& deme = model.demes[index];
    if (!deme.exists_at(time)) continue;
    const double size = std::max(std::round(deme.size_at(time)), 1.0);
    total += size;
    if (total > most_alive) {
      step.refuse_param("demography", fmt::format("{}: more than {:g} individuals live at once",
                                                  step.path("demography").string(), most_alive));
    }
    const Epoch& epoch = deme.epoch_at(time);
    living.push_back({index, static_cast<int>(size), epoch.cloning_rate, epoch.selfing_rate,
                      ancestry_of(model, index, time)});
  }
  return living;
}

int total_size(const Generation& generation) {
  return std::accumulate(generation.begin(), generation.end(), 0,
                         [](int sum, const Living& deme) { return sum + deme.size; });
}

unsigned long long chance_bits(double chance) { return std::llround(chance * 0x1p32); }

/// Parents that are one deme, such as the founders, are everyone's.
void add_stage(Demography& demography, int first_generation, const Generation& parents,
               const Generation& offspring) {
  demography.stages.push_back({first_generation, total_size(parents), total_size(offspring),
                               static_cast<int>(demography.cohorts.size()),
                               static_cast<int>(offspring.size())});
  int first = 0;
  for (const Living& deme : offspring) {
    const auto first_source = static_cast<int>(demography.sources.size());
    double share = 0;
    int first_parent = 0;
    for (int cohort = 0; cohort < std::ssize(parents); first_parent += parents[cohort++].size) {
      const double chance = parents.size() == 1 ? 1 : deme.ancestry[parents[cohort].deme];
      if (chance > 0)
        demography.sources.push_back(
            {chance_bits(share += chance), cohort, first_parent, parents[cohort].size});
    }
    demography.cohorts.push_back(
        {chance_bits(deme.cloning), chance_bits(deme.cloning + (1 - deme.cloning) * deme.selfing), first,
         deme.size, first_source, static_cast<int>(demography.sources.size()) - first_source});
    first += deme.size;
  }
}

DemesModel constant_model(const Step& step, std::int64_t founders) {
  if (!step.has_param("generations") || (!step.has_param("individuals") && founders == 0)) {
    step.refuse_param("generations", "give 'individuals' and 'generations', or a 'demography'");
  }
  if (step.has_param("burn_in")) step.refuse_param("burn_in", "'burn_in' goes with a 'demography'");
  const Value& individuals = step.param("individuals");
  const auto size = static_cast<double>(individuals.is_null() ? founders : individuals.as_int());
  DemesModel model;
  Deme& deme = model.demes.emplace_back();
  deme.name = "population";
  deme.epochs = {{std::numeric_limits<double>::infinity(), 0, size, size, "constant"}};
  return model;
}

DemesModel model_in_file(const Step& step) {
  for (const char* param : {"individuals", "generations"}) {
    if (step.has_param(param)) {
      step.refuse_param(param,
                        fmt::format("a 'demography' sets the {}; 'burn_in' adds time before it", param));
    }
  }
  return read_demes(step.path("demography")).in_generations();
}

}  // namespace

int Demography::stage_of(int generation) const {
  return static_cast<int>(std::ranges::upper_bound(stages, generation, {}, &Stage::first_generation) -
                          stages.begin()) -
         1;
}

std::span<const Cohort> Demography::last_cohorts() const {
  const Stage& stage = stages[stage_of(generations)];
  return std::span(cohorts).subspan(stage.first_cohort, stage.cohorts);
}

int Demography::most_individuals() const {
  return std::ranges::max(stages, {}, &Stage::individuals).individuals;
}
int Demography::most_cohorts() const { return std::ranges::max(stages, {}, &Stage::cohorts).cohorts; }

Demography read_demography(const Step& step, std::int64_t founders) {
  const bool is_constant = !step.has_param("demography");
  const DemesModel model = is_constant ? constant_model(step, founders) : model_in_file(step);
  const std::vector<double> events = model.event_times();
  const double present = events.front();
  const double span = std::ceil(events.back() - present);
  const Value& given = step.param(is_constant ? "generations" : "burn_in");
  const double settling = founders > 0 ? 0 : 10.0 * total_size(living_at(step, model, present + span));
  const double generations = span + (given.is_null() ? settling : given.as_number());
  if (generations < 1 || generations > most_generations) {
    step.refuse_param(
        "demography",
        fmt::format("the model and its 'burn_in' span {:g} generations, but must span 1 to {:g}", generations,
                    most_generations));
  }

  Demography demography;
  demography.generations = static_cast<int>(generations);
  Generation grandparents;
  Generation parents = founders > 0 ? Generation{{-1, static_cast<int>(founders)}}
                                    : living_at(step, model, present + generations);
  add_stage(demography, 0, {}, parents);
  const std::size_t steps_per_deme = 200 + model.demes.size() + model.migrations.size() + model.pulses.size();
  std::size_t steps = 0;
  for (int generation = 1; generation <= demography.generations; ++generation) {
    steps += parents.size() * steps_per_deme;
    if (steps > most_planning_steps || demography.sources.size() > most_sources) {
      step.refuse_param("demography",
                        fmt::format("{}: too many demes change their size for too long; the model can be "
                                    "followed for only {} of its {:.0f} generations",
                                    step.path("demography").string(), generation - 1, generations));
    }
    const double time = present + (generations - generation);
    Generation offspring = living_at(step, model, time);
    if (offspring != parents || parents != grandparents) {
      add_stage(demography, generation, parents, offspring);
    } else if (std::ranges::all_of(offspring, [&](const Living& deme) {
                 return model.demes[deme.deme].epoch_at(time).start_size ==
                        model.demes[deme.deme].epoch_at(time).end_size;
               })) {
      // Nothing changes until shortly before the next event.
      const double event = *std::prev(std::ranges::upper_bound(events, time + 1));
      generation += static_cast<int>(std::max(time - event - 2, 0.0));
    }
    grandparents = std::exchange(parents, std::move(offspring));
  }
  add_stage(demography, demography.generations + 1, parents, {});
  for (const Living& deme : parents) demography.last_demes.push_back(model.demes[deme.deme].name);
  return demography;
}

}  // namespace kiln::genetics::simulate
