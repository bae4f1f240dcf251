#pragma once

#include <optional>
#include <vector>

#include "pipeline/pass.hpp"
#include "pipeline/slab_size.hpp"

namespace kiln {

/// Like `schedule`, but a step whose slabs memory holds below its granule is planned again for that size: a
/// variant made for large slabs wastes most of its work on small ones, and may not fit at all.
std::vector<Pass> schedule_and_adapt(Pipeline& pipeline, const std::optional<Target>& target,
                                     const Budget& budget);

}  // namespace kiln
