// Turns a solved field into the result: no marks, times from the user's zero, and signs where asked for.
#include "level_set.cuh"
#include "nodes.cuh"

using namespace eikonal;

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
    if (start != 0) time = static_cast<Real>(time + start);
    if (image != nullptr && held[n] != wall && height_of(image[nodes[n]], level) < 0) time = -time;
    // Most nodes are right as they are, and not writing them halves the traffic.
    if (time != held[n] || is_held(held[n])) times[nodes[n]] = time;
  }
  const auto bits = static_cast<unsigned long long>(__double_as_longlong(latest));
  if (bits > __ldcg(&progress->latest)) atomicMax(&progress->latest, bits);
}
