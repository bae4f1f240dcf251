#pragma once

#include <functional>
#include <string>

#include "crew/crew.hpp"

namespace kiln {

/// Like `together`, but around all that a member does, so `work` may itself wait for the others, and the
/// lead's failure bears no name. A member that has failed and is left waiting for the others calls `give_up`
/// with its message, which must end them all.
void finish_together(Crew& crew, const std::function<void()>& work,
                     const std::function<void(const std::string&)>& give_up, double patience_seconds = 30);

}  // namespace kiln
