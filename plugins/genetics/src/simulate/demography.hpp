// Who lives in each generation, and where their parents come from.
#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <span>
#include <string>
#include <vector>

#include "kernels/simulate/records.cuh"

namespace kiln::genetics::simulate {

using namespace ::genetics::simulate;

struct Demography {
  /// The first is generation 0's. The last follows the last generation, and has no individuals.
  std::vector<Stage> stages;
  std::vector<Cohort> cohorts;
  std::vector<Source> sources;
  std::vector<std::string> last_demes;  ///< The names of the last generation's cohorts.
  int generations = 0;

  [[nodiscard]] int stage_of(int generation) const;
  [[nodiscard]] int individuals_in(int generation) const { return stages[stage_of(generation)].individuals; }
  [[nodiscard]] std::span<const Cohort> last_cohorts() const;
  [[nodiscard]] int most_individuals() const;
  [[nodiscard]] int most_cohorts() const;
};

/// From `individuals` and `generations`, or from a demes file. `founders` is their number, or 0.
Demography read_demography(const Step& step, std::int64_t founders);

}  // namespace kiln::genetics::simulate
