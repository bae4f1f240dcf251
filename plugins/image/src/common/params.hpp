// Parameters that many image operations have.
#pragma once

#include <kiln/params.hpp>
#include <kiln/plan.hpp>
#include <string>
#include <vector>

#include "kernels/border.cuh"

namespace kiln::image {

using ::image::Border;

/// The parameter `mode`.
Border border_of(const Step& step);

/// The ways to cut ports of one shape for a filter that reaches `radii` along the axes, the slowest axis
/// first. An axis that wraps around needs its far end, and so is cut only if the filter does not reach along
/// it.
std::vector<Split> halo_splits(const std::vector<std::string>& ports, const Shape& radii, Border border);

}  // namespace kiln::image
