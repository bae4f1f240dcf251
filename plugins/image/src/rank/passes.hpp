// Which kernels find a rank of a footprint.
#pragma once

#include <array>
#include <kiln/plan.hpp>
#include <vector>

#include "rank/footprint.hpp"

namespace kiln::image::ranks {

enum class Method {
  network,  ///< Any rank of a small footprint.
  lines,    ///< The least key of a line along any axis but the last.
  runs,     ///< The least key of any footprint.
  search,   ///< Any rank of any footprint.
  bits,     ///< The least key of a mask.
};

/// The image's axes that a kernel takes for its items, planes, rows and columns.
using Roles = std::array<int, axis_count>;

struct Pass {
  Method method = Method::network;
  Sizes window = {};
  Roles roles = {0, 1, 2, 3};
  int rank = 0;
  std::vector<Run> runs = {};  ///< For the methods that take any footprint, and no others; sorted by length.

  [[nodiscard]] bool pads_keys() const { return method == Method::runs || method == Method::search; }
};

/// Declares the jobs of the passes that, one after the other, select the rank. At most one has runs.
std::vector<Pass> plan_passes(Step& step, const Footprint& footprint, int rank);

/// The least power of two of which two cover the run.
int span_of(const Run& run);

/// The unsigned integer that is as wide.
DType key_type_of(DType dtype);

}  // namespace kiln::image::ranks
