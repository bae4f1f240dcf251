#pragma once

#include <cstdint>
#include <string>

#include "kiln/plan.hpp"
#include "read/frames.hpp"

namespace kiln::tomo {

/// Every `stride`-th of 0 to `count` - 1, without those that the parameter exclude_`kind` names: an index, or
/// a list of indices and [first, end] ranges. Refuses to leave none of some.
Indices kept_frames(const Step& step, const std::string& kind, std::int64_t count, std::int64_t stride = 1);

}  // namespace kiln::tomo
