// Operations that only move elements: each axis of the result walks along one of the image's.
#pragma once

#include <vector>

#include "geometry/axes.hpp"

namespace kiln::image::geometry {

/// Element i of the result's axis is element `start + step * i` of the image's axis `source`, or of its
/// border.
struct Walk {
  int source = 0;
  std::int64_t size = 0;
  std::int64_t start = 0;
  std::int64_t step = 1;
};

struct Selection {
  std::vector<Walk> walks;
  Border border = Border::constant;
  double cval = 0;
};

/// The outputs and splits, which have one entry for each axis that can be cut.
Plan plan_outline(Step& step, const Selection& selection);

/// The whole plan, on the job `gather`.
Plan plan_gather(Step& step, const Selection& selection);

}  // namespace kiln::image::geometry
