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

/// Likewise, but a step keeps its own choice where the other no longer exists, as after an upgrade.
void adopt_remaining_choices(Pipeline& pipeline, const std::string& choices, const Target& target);

/// A line for each pass: its steps, the axes that they cut, and the arrays that it keeps; not the size of
/// slabs. Progress means the same to all runs with one outline.
std::string outline_of(const Pipeline& pipeline, const std::vector<Pass>& passes);

}  // namespace kiln
