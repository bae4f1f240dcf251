// Starts each field with every node unreached or a wall, and finds speeds that are not finite or too high.
#include "nodes.cuh"

using namespace eikonal;

extern "C" __global__ void __launch_bounds__(BLOCK)
    open_fields(Grid grid, const Real* __restrict__ speed, const MASK_TYPE* __restrict__ mask,
                Real* __restrict__ times, Progress* progress) {
  const NodeRun nodes(grid);
  times += nodes.field * grid.nodes;
  Real speeds[NodeRun::most];
#pragma unroll
  for (int n = 0; n < NodeRun::most; ++n)
    speeds[n] = speed != nullptr && n < nodes.count ? speed[nodes[n]] : 1;
  // Any faster, and the time to cross a cell would not be a normal number.
  const auto fastest = static_cast<Real>(grid.unit / (is_single ? FLT_MIN : DBL_MIN));
  int first_bad = NodeRun::most, first_fast = NodeRun::most;
#pragma unroll
  for (int n = 0; n < NodeRun::most; ++n) {
    if (n >= nodes.count) break;
    const bool is_inside = mask == nullptr || mask[nodes[n]] > 0 || mask[nodes[n]] < 0;
    const bool is_usable = speeds[n] < unreached;
    if (is_inside && !is_usable) first_bad = min(first_bad, n);
    if (is_inside && is_usable && speeds[n] > fastest) first_fast = min(first_fast, n);
    times[nodes[n]] = is_inside && is_usable && speeds[n] > 0 ? unreached : wall;
  }
  if (first_bad < NodeRun::most) note_first(progress->bad_speed, nodes[first_bad]);
  if (first_fast < NodeRun::most) note_first(progress->too_fast, nodes[first_fast]);
}
