// What planning chose for a run. Tuning results and free memory sway it, so a run that resumes or shares
// another takes it from there.
#pragma once

#include <string>
#include <vector>

#include "pipeline/pass.hpp"

namespace kiln {

/// The variants and item limits of all steps, as JSON.
std::string choices_of(const Pipeline& pipeline);

/// Plans again each step that has chosen otherwise.
void adopt_choices(Pipeline& pipeline, const std::string& choices, const Target& target);

/// Which steps share each pass, and how they are cut; not the size of slabs.
std::string outline_of(const std::vector<Pass>& passes);

}  // namespace kiln
