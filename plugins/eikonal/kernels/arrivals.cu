// Reads each field's time at each receiver.
#include "cell.cuh"

using namespace eikonal;

/// In a field of one source, what is interpolated is the time over the distance from it, which has no kink
/// there.
extern "C" __global__ void __launch_bounds__(BLOCK)
    read_arrivals(Grid grid, const Real* times, const Source* sources, int sources_per_field,
                  const Point* receivers, int receiver_count, long long pairs, Real* arrivals) {
  const long long pair = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (pair >= pairs) return;
  const long long field = pair / receiver_count;
  times += field * grid.nodes;
  const auto is_reached = [&](Index node) { return isfinite(times[offset_of(grid, node)]); };
  const Point receiver = from_open_node(receivers[pair % receiver_count], is_reached);
  const double start = sources_per_field == 1 ? sources[field].start : 0;
  const auto reach = [&](const Point& point) {
    return sources_per_field == 1 ? distance_between(grid, sources[field].point, point) : 1;
  };

  const unsigned joined = joined_corners(receiver, is_reached);
  double sum = 0, weights = 0;
  for (int corner = 0; corner < corners; ++corner) {
    const Index node = corner_of(receiver, corner);
    if ((joined >> corner & 1) == 0 || reach(point_at(node)) == 0) continue;
    sum += weight_of(receiver, corner) * (times[offset_of(grid, node)] - start) / reach(point_at(node));
    weights += weight_of(receiver, corner);
  }
  const Real nearest = times[offset_of(grid, index_of(receiver.node))];
  arrivals[pair] =
      joined > 1 && weights > 0 ? static_cast<Real>(start + reach(receiver) * sum / weights) : nearest;
}
