#pragma once

#include <functional>
#include <string>
#include <vector>

#include "crew/crew.hpp"

namespace kiln {

/// Calls `work` as each member of a crew with these names: the lead on this thread, and the others on their
/// own. Passes on the exception of the first member that throws one.
void as_crew_of_threads(const std::vector<std::string>& names, const std::function<void(Crew&)>& work);

}  // namespace kiln
