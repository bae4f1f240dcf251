// Turns a solved field into the result: no marks, times from the user's zero, and signs where asked for.
#include "level_set.cuh"
#include "nodes.cuh"

using namespace eikonal;

/// Other threads may be finishing the neighbours, which leaves finite times finite.
__device__ bool has_reached_neighbour(const Grid& grid, const Real* times, long long at) {
  const Index node = node_at(grid, at);
  for (int face = 0; face < 6; ++face) {
    const Index beside = node.moved(face / 2, face % 2 == 0 ? -1 : 1);
    if (contains(grid, beside) && isfinite(times[offset_of(grid, beside)])) return true;
  }
  return false;
}

/// `image` is null unless times are negative inside a level set.
extern "C" __global__ void __launch_bounds__(BLOCK)
    finish_fields(Grid grid, const Field* fields, const IMAGE_TYPE* __restrict__ image, Level level,
                  Real* __restrict__ times, Progress* progress) {
  const NodeRun nodes(grid);
  times += nodes.field * grid.nodes;
  const Field& field = fields[nodes.field];
  const auto stop = static_cast<Real>(field.stop);
  const double start = field.start;
  Real held[NodeRun::most];
#pragma unroll
  for (int n = 0; n < NodeRun::most; ++n) held[n] = n < nodes.count ? times[nodes[n]] : 0;
  Real latest = 0;
#pragma unroll
  for (int n = 0; n < NodeRun::most; ++n) {
    if (n >= nodes.count) break;
    Real time = fabs(held[n]) <= stop ? fabs(held[n]) : unreached;
    if (time < unreached && time > latest) latest = time;
    // Without a stop, only overflow keeps a front from the open node beside it.
    const bool is_missed = stop == unreached && time == unreached && held[n] != wall;
    if (is_missed && has_reached_neighbour(grid, times, nodes[n])) note_first(progress->too_late, nodes[n]);
    if (start != 0 && time < unreached) {
      time = static_cast<Real>(time + start);
      if (!isfinite(time)) note_first(progress->too_late, nodes[n]);
    }
    if (image != nullptr && held[n] != wall && height_of(image[nodes[n]], level) < 0) time = -time;
    // Most nodes are right as they are, and not writing them halves the traffic.
    if (time != held[n] || is_held(held[n])) times[nodes[n]] = time;
  }
  const auto bits = static_cast<unsigned long long>(__double_as_longlong(latest));
  if (bits > __ldcg(&progress->latest)) atomicMax(&progress->latest, bits);
}
