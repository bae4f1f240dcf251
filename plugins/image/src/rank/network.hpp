// Selection networks for a patch of neighbouring windows.
#pragma once

#include <string>
#include <vector>

#include "rank/circuit.hpp"

namespace kiln::image::ranks {

/// Kernel source that finds the key of this rank in each window of a patch. `points` is the footprint,
/// sorted, and counted from the window's corner.
std::string network_source(const std::vector<Point>& points, int rank, Point patch);

}  // namespace kiln::image::ranks
