#pragma once

#include "kiln/error.hpp"

namespace kiln {

/// Unwinds a run that the user, or the failure of another part, has stopped.
[[noreturn]] inline void throw_interrupted() { throw Error(Status::interrupted, "interrupted"); }

}  // namespace kiln
