#pragma once

#include "maps/voxel_fit.hpp"

namespace kiln::tract {

/// Declares a job whose kernel calls `fit_tensor`, with its tables. Refuses directions that leave a tensor
/// open.
VoxelFit declare_tensor_fit(Step& step, const std::string& job, float min_signal);

}  // namespace kiln::tract
