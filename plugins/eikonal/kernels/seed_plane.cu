// Holds the open nodes of one plane at their field's start.
#include "queue.cuh"
#include "times.cuh"

using namespace eikonal;

extern "C" __global__ void __launch_bounds__(BLOCK)
    seed_plane(Grid grid, Queue queue, Plane plane, Real* times) {
  const long long i = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (i >= grid.nodes / plane.count) return;
  const long long node = (i / plane.stride * plane.count + plane.index) * plane.stride + i % plane.stride;
  if (times[node] == wall) return;
  times[node] = -Real(0);
  wake_around(queue, grid, 0, node_at(grid, node), 0);
}
