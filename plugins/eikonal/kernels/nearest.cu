// Keeps, for each node, the earliest of several finished fields and its label. The first of equals wins.
#include "nodes.cuh"

using namespace eikonal;

extern "C" __global__ void __launch_bounds__(BLOCK)
    keep_nearest(Grid grid, const Field* fields, int field_count, bool is_first, const Real* candidates,
                 Real* times, int* labels) {
  const NodeRun nodes(grid);
  for (int n = 0; n < nodes.count; ++n) {
    const long long at = nodes[n];
    Real earliest = is_first ? unreached : times[at];
    int label = is_first ? 0 : labels[at];
    for (int field = 0; field < field_count; ++field) {
      const Real time = candidates[field * grid.nodes + at];
      if (time >= earliest) continue;
      earliest = time;
      label = static_cast<int>(fields[field].label);
    }
    times[at] = earliest;
    labels[at] = label;
  }
}
