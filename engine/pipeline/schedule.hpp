#pragma once

#include <vector>

#include "pipeline/pass.hpp"
#include "pipeline/slab_size.hpp"

namespace kiln {

/// Groups the steps into as few passes as their splits allow, in the order to run them, and sizes their
/// slabs.
std::vector<Pass> schedule(const Pipeline& pipeline, const Budget& budget);

}  // namespace kiln
