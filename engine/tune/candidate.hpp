#pragma once

#include <vector>

#include "tune/space.hpp"
#include "tune/station.hpp"
#include "tune/sweep.hpp"

namespace kiln::tune {

/// A variant on its way from the plan through the compiler to the worker.
struct Candidate {
  std::size_t index;  ///< In the space.
  Trial trial;
  Runnable runnable = {};
  std::vector<CompileRequest> requests = {};
};
using Batch = std::vector<Candidate>;

// A variant that cannot be planned, or does not compile, gets its verdict.
Batch plan_batch(const Space& space, const std::vector<std::size_t>& indices);
Batch compile_batch(Batch batch, Station& station);

/// Compiles the step's kernels, and throws what the compiler throws.
Runnable make_runnable(const PlannedStep& step, Jit& jit, const Target& target);

/// For `Trial::signature`.
std::string signature_of(const Runnable& runnable, const std::string& trace);

}  // namespace kiln::tune
