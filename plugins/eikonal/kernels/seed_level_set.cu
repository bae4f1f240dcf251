// Holds the nodes beside a level set's boundary at their distance from it, over their speed.
#include "level_set.cuh"
#include "nodes.cuh"
#include "queue.cuh"

using namespace eikonal;

extern "C" __global__ void __launch_bounds__(BLOCK)
    seed_level_set(Grid grid, Queue queue, const IMAGE_TYPE* image, Level level, const Real* speed,
                   Real* times) {
  const NodeRun nodes(grid);
  for (int n = 0; n < nodes.count; ++n) {
    const long long at = nodes[n];
    if (times[at] == wall) continue;
    const double height = height_of(image[at], level);
    if (!isfinite(height)) {
      note_first(queue.progress->bad_level, at);
      continue;
    }
    const Index node = node_at(grid, at);
    double nearness = 0;  // One over the distance, squared.
    for (int axis = 0; axis < 3; ++axis) {
      double most = 0;
      for (int side = -1; side <= 1; side += 2) {
        if (!contains(grid, node.moved(axis, side))) continue;
        const long long beside = offset_of(grid, node.moved(axis, side));
        const double other = height_of(image[beside], level);
        const bool crosses = (height < 0 && other > 0) || (height > 0 && other < 0);
        if (crosses && times[beside] != wall) most = fmax(most, (1 - other / height) / grid.step[axis]);
      }
      nearness += most * most;
    }
    if (height != 0 && nearness == 0) continue;
    const double distance = height == 0 ? 0 : grid.unit / sqrt(nearness);
    const auto time = static_cast<Real>(speed != nullptr ? distance / speed[at] : distance);
    if (time == unreached) note_first(queue.progress->too_late, at);
    times[at] = -time;
    wake_around(queue, grid, 0, node, time);
  }
}
