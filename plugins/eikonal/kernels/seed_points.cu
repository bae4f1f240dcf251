// Holds each source's node, or the corners of its cell, at its start plus distance over speed.
#include "cell.cuh"
#include "queue.cuh"

using namespace eikonal;

// As signed integers, times of one sign sort by magnitude, and all lie below `unreached`.
__device__ void keep_earliest(float* node, float time) {
  atomicMin(reinterpret_cast<int*>(node), __float_as_int(time));
}
__device__ void keep_earliest(double* node, double time) {
  atomicMin(reinterpret_cast<long long*>(node), __double_as_longlong(time));
}

/// The gentler of the slopes to either side, and none where they disagree or the speed jumps.
__device__ double tilt_at(const Grid& grid, const Real* speed, const Real* times, Index node, int axis) {
  double tilt = NAN;
  for (int side = -1; side <= 1; side += 2) {
    if (!contains(grid, node.moved(axis, side))) continue;
    const long long at = offset_of(grid, node.moved(axis, side));
    if (times[at] == wall) continue;
    const double here = speed[offset_of(grid, node)], beside = speed[at];
    if (fmax(here, beside) > jump_ratio * fmin(here, beside)) return 0;
    const double own = side * 2 * (here - beside) / (here + beside) / grid.step[axis];
    tilt = own * tilt < 0 ? 0 : fabs(tilt) < fabs(own) ? tilt : own;
  }
  return isnan(tilt) ? 0 : tilt;
}

/// Over the point's nearest nodes among the `joined` corners.
__device__ double mean_tilt(const Grid& grid, const Real* speed, const Real* times, const Point& point,
                            unsigned joined, int axis) {
  double sum = 0, count = 0;
  for (int corner = 0; corner < corners; ++corner) {
    if ((joined >> corner & 1) == 0 || !is_nearest(point, corner)) continue;
    sum += tilt_at(grid, speed, times, corner_of(point, corner), axis);
    ++count;
  }
  return sum / count;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    seed_points(Grid grid, Queue queue, const Source* sources, int count, bool hold, Field* fields,
                int field_count, const Real* speed, Real* times) {
  const int number = blockIdx.x * BLOCK + threadIdx.x;
  if (number >= count) return;
  Source source = sources[number];
  times += source.field * grid.nodes;
  const auto is_open = [&](Index node) { return times[offset_of(grid, node)] != wall; };
  source.point = from_open_node(source.point, is_open);
  const unsigned joined = joined_corners(source.point, is_open);
  if (joined == 0) atomicMin(&queue.progress->blocked_source, static_cast<unsigned long long>(number));
  if (count == field_count && joined != 0) {
    const Index node = index_of(source.point.node);
    fields[source.field].pole_pace = grid.unit / speed[offset_of(grid, node)];
    for (int axis = 0; axis < 3; ++axis)
      fields[source.field].pole_tilt[axis] = mean_tilt(grid, speed, times, source.point, joined, axis);
  }
  for (int corner = 0; corner < corners; ++corner) {
    if ((joined >> corner & 1) == 0) continue;
    const Index node = corner_of(source.point, corner);
    const long long at = offset_of(grid, node);
    const auto time =
        static_cast<Real>(source.start + distance_between(grid, source.point, point_at(node)) / speed[at]);
    if (time == unreached) atomicMin(&queue.progress->too_late, static_cast<unsigned long long>(at));
    keep_earliest(times + at, hold ? -time : time);
    wake_around(queue, grid, source.field, node, time);
  }
}
