#pragma once

#include "tune/journal.hpp"
#include "tune/space.hpp"
#include "tune/station.hpp"
#include "tune/sweep.hpp"

namespace kiln::tune {

/// Fills in `sweep`, whose description is set: checks and times variants until none is left or the budget
/// leaves only time for the finals, in which the fastest and the default take turns. The stations have
/// taken the step.
void sweep_job(Sweep& sweep, const Space& space, Engine& engine, Stations& stations, Journal& journal,
               double budget_seconds);

}  // namespace kiln::tune
