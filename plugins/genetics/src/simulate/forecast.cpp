#include "simulate/forecast.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::genetics::simulate {
namespace {

/// Of one mutation in each generation, those younger than `age` that still segregate. A neutral one survives
/// t generations with a chance near 2 / (t + 2).
double survivors_under(double age) { return 2 * std::log1p(age / 2) + std::min(age, 1.0); }

/// The age at which drift or selection has all but ended a mutation.
double lifetime(const MutationClass& kind, double individuals) {
  const double by_drift = 4 * individuals;
  // A gamma class has a part that is nearly neutral; overdominance keeps alleles for longer than drift does.
  if (kind.s >= 0 || kind.h <= 0 || kind.gamma_shape > 0) return by_drift;
  return std::min(by_drift, 1 / (kind.h * -kind.s));
}

double mutant_sites_at(const Model& model, int generation) {
  const double most_individuals = model.demography.most_individuals();
  double sites = 0;
  double before = 0;
  for (const MutationClass& kind : model.effects.mutation_classes) {
    const double oldest = std::min<double>(generation, lifetime(kind, most_individuals));
    for (int age = 0; age < oldest; age += 1 + age / 4) {
      const double share =
          survivors_under(std::min(age + 1.0 + std::floor(age / 4.0), oldest)) - survivors_under(age);
      sites +=
          share * (kind.cumulative_fraction - before) * 2 * model.demography.individuals_in(generation - age);
    }
    before = kind.cumulative_fraction;
  }
  return sites * model.mutations_per_gamete;
}

double most_births(const Model& model) {
  return 2 * model.mutations_per_gamete * model.demography.most_individuals();
}

}  // namespace

double expected_sites(const Model& model) {
  // Sites build up while the size holds, so they peak where a stage ends.
  const std::vector<Stage>& stages = model.demography.stages;
  double most = 0;
  double divergence = 0;  // What each of several demes may fix for itself.
  for (std::size_t i = 1; i < stages.size(); ++i) {
    const Stage& stage = stages[i - 1];
    const double generations = stages[i].first_generation - stage.first_generation;
    if (stage.cohorts > 1) divergence += model.mutations_per_gamete * stage.cohorts * generations;
    most = std::max(most, mutant_sites_at(model, stages[i].first_generation - 1) + divergence);
  }
  return most + static_cast<double>(model.founder_columns());
}

int best_round(const Model& model, double sites, bool is_resident) {
  if (model.mutations_per_gamete == 0) return 0;
  const double rows = 2.0 * model.demography.most_individuals();
  // In columns of one generation: renewal moves every column, and has launches of its own.
  const double renewal_cost = 4 * sites + (is_resident ? 0 : 1e9 / rows);
  const double fastest = std::sqrt(renewal_cost / most_births(model));
  // A generation of the round has its columns in two matrices, and a list for each row.
  constexpr double spare_bytes = 4e9;
  const double affordable = spare_bytes / (rows * (most_births(model) / 4 + 64));
  return static_cast<int>(std::clamp<double>(std::min(std::round(fastest), affordable), 1,
                                             std::min(longest_round, model.demography.generations)));
}

double columns_for(const Model& model, double sites, int round) {
  if (round == 0) return sites;
  const double columns = sites + round * most_births(model);
  return 1.05 * columns + 10 * std::sqrt(columns);
}

}  // namespace kiln::genetics::simulate
