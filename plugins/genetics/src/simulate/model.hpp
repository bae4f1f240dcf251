// A simulation as it is planned.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "simulate/chromosomes.hpp"
#include "simulate/demography.hpp"
#include "simulate/effects.hpp"

namespace kiln::genetics::simulate {

struct Model {
  std::optional<HaplotypeLayout> founders;
  Karyotype karyotype;
  Demography demography;
  Effects effects;
  double mutations_per_gamete = 0;
  std::uint64_t seed = 0;

  [[nodiscard]] std::int64_t founder_columns() const { return founders ? founders->columns() : 0; }
};

/// How a model is run. None of this changes a result.
struct Schedule {
  int round = 0;     ///< As in `Timeline`.
  int capacity = 0;  ///< The columns that there is room for at first.
  int record_every = 0;
  int records = 0;
  std::vector<int> sampled;
  int sample_words = 1;
  bool is_resident = false;
  bool stores_masks = false;
  std::int64_t largest_batch = 1;  ///< Of replicates that run at once.
};

}  // namespace kiln::genetics::simulate
