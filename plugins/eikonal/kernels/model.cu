// Speed models on the unit square or cube, whose node i lies at i / size.
#include "nodes.cuh"

using namespace eikonal;

enum class Model { constant, gradient, sine, maze };
constexpr Model model = Model::MODEL;

/// Eight walls lie across the first axis, with gaps at alternate ends of the next.
__device__ bool is_maze_wall(const Grid& grid, Index node) {
  const int across = grid.size[1] > 1 ? 1 : 2;
  const long long depth = grid.size[0], width = grid.size[across];
  for (int w = 0; w < 8; ++w) {
    const long long first = (2 * w + 1) * depth / 16;
    if (node[0] < first || node[0] >= first + max(depth / 128, 1LL)) continue;
    return w % 2 == 0 ? node[across] >= max(width / 8, 1LL) : node[across] < 7 * width / 8;
  }
  return false;
}

__device__ double speed_at(const Grid& grid, Index node) {
  if constexpr (model == Model::gradient) return 1 + static_cast<double>(node[0]) / grid.size[0];
  if constexpr (model == Model::maze) return is_maze_wall(grid, node) ? 0 : 1;
  if constexpr (model == Model::constant) return 1;
  double product = 0.5;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] > 1) product *= sinpi(20.0 * node[axis] / grid.size[axis]);
  }
  return 1 + product;
}

extern "C" __global__ void __launch_bounds__(BLOCK) make_model(Grid grid, Real* speed) {
  const NodeRun nodes(grid);
  for (int n = 0; n < nodes.count; ++n)
    speed[nodes[n]] = static_cast<Real>(speed_at(grid, node_at(grid, nodes[n])));
}
