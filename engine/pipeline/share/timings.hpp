#pragma once

#include "crew/crew.hpp"
#include "pipeline/report.hpp"

namespace kiln {

/// Adds the other members' times and counts to the lead's report. Every member must call this.
void gather_timings(Crew& crew, Report& report);

}  // namespace kiln
