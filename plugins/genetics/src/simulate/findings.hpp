// What a simulation reports beside its rows.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <kiln/task.hpp>

#include "simulate/model.hpp"

namespace kiln::genetics::simulate {

/// These are the same however the replicates are batched, and however often one is noted.
struct Findings {
  std::int64_t genetic_length = 0;
  std::int64_t founder_sites = 0;
  std::int64_t most_columns = 0;
  std::array<int, 2> first_slow = {INT_MAX, 0};  ///< The lowest replicate that was slow, and since when.

  void add(const Findings& other);
  /// Refuses a replicate that has died out.
  void note(Context& context, int replicate, const Progress& progress);
  void report(Context& context, const Model& model, const Schedule& schedule) const;

 private:
  void warn_if_slow(Context& context) const;
};

}  // namespace kiln::genetics::simulate
