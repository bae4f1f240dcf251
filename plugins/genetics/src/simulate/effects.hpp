// What alleles do: their classes, their effects on the trait, and selection on it.
#pragma once

#include <kiln/plan.hpp>
#include <optional>
#include <vector>

#include "kernels/simulate/records.cuh"
#include "simulate/markers.hpp"

namespace kiln::genetics::simulate {

using namespace ::genetics::simulate;

struct Effects {
  std::vector<MutationClass> mutation_classes;
  std::vector<MutationClass> founder_classes;
  std::optional<EffectTable> table;
  Selection selection{};
  int counted_classes = 0;
  bool has_lookups = false;
  bool has_trait = false;
};

/// `mutates` and `has_founders` say which of the two lists of classes is in use.
Effects read_effects(Step& step, bool mutates, bool has_founders);

}  // namespace kiln::genetics::simulate
