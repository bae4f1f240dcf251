#pragma once

#include "pipeline/pipeline.hpp"

namespace kiln {

/// Lets each element-wise step do the work of those whose outputs only it takes. Returns the steps that are
/// then left over.
std::vector<int> fuse_element_wise_steps(Pipeline& pipeline, const std::optional<Target>& target,
                                         Diagnostics& diagnostics);

}  // namespace kiln
