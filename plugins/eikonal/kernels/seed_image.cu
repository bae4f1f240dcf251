// Holds the marked nodes of an image at their field's start.
#include "nodes.cuh"
#include "queue.cuh"

using namespace eikonal;

extern "C" __global__ void __launch_bounds__(BLOCK)
    seed_image(Grid grid, Queue queue, const IMAGE_TYPE* image, const Field* fields, Real* times) {
  const NodeRun nodes(grid);
  times += nodes.field * grid.nodes;
  const double label = fields[nodes.field].label;
  for (int n = 0; n < nodes.count; ++n) {
    const double value = image[nodes[n]];
    if (label != 0 ? value != label : !(value > 0 || value < 0)) continue;
    if (times[nodes[n]] == wall) {
      note_first(queue.progress->blocked_seed, nodes[n]);
      continue;
    }
    times[nodes[n]] = -Real(0);
    wake_around(queue, grid, nodes.field, node_at(grid, nodes[n]), 0);
  }
}
