#pragma once

#include "tune/journal.hpp"
#include "tune/space.hpp"
#include "tune/sweep.hpp"
#include "tune/worker_process.hpp"

namespace kiln::tune {

/// Compiles the step's kernels, and throws what the compiler throws.
Runnable make_runnable(const PlannedStep& step, Jit& jit, const Target& target);

/// Fills in `sweep`, whose description is set: checks and times variants until none is left or the budget
/// leaves only time for the finals, in which the fastest and the default take turns.
void sweep_job(Sweep& sweep, const Space& space, Engine& engine, WorkerProcess& worker, Journal& journal,
               double budget_seconds);

}  // namespace kiln::tune
