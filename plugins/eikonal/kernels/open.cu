// Starts each field with every node unreached or a wall, and finds speeds that are not finite.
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
  int first_bad = NodeRun::most;
#pragma unroll
  for (int n = 0; n < NodeRun::most; ++n) {
    if (n >= nodes.count) break;
    const bool is_inside = mask == nullptr || mask[nodes[n]] > 0 || mask[nodes[n]] < 0;
    const bool is_usable = speeds[n] < unreached;
    if (is_inside && !is_usable) first_bad = min(first_bad, n);
    times[nodes[n]] = is_inside && is_usable && speeds[n] > 0 ? unreached : wall;
  }
  if (first_bad < NodeRun::most) note_first(progress->bad_speed, nodes[first_bad]);
}
