// Follows the gradient of the times from each receiver down to a source.
//
// Steps along the gradient are kept only once they lead to an earlier node through open ones. Where they do
// not, as beside a wall, the ray goes to its node's earliest neighbour. So every ray ends.
#include "cell.cuh"

using namespace eikonal;

namespace {

constexpr double stride = 0.5;  // In cells.
constexpr int most_tries = 8;

struct Direction {
  double along[3];
};

class Descent {
 public:
  __device__ Descent(const Grid& grid, const Real* times) : grid_(grid), times_(times) {}

  __device__ double time_at(Index node) const {
    return contains(grid_, node) ? times_[offset_of(grid_, node)] : INFINITY;
  }

  /// Puts the next points into `path` and returns their number, which is 0 at a source.
  __device__ int advance(const Point& from, Point (&path)[most_tries]) const {
    const Index node = index_of(from.node);
    Index earliest = node;
    for (int face = 0; face < 6; ++face) {
      const Index beside = node.moved(face / 2, face % 2 == 0 ? -1 : 1);
      if (time_at(beside) < time_at(earliest)) earliest = beside;
    }
    if (!(time_at(earliest) < time_at(node))) return 0;

    Point at = from;
    for (int tries = 0; tries < most_tries; ++tries) {
      const Point midway = moved(at, downhill(at), stride / 2);
      const Point next = moved(at, downhill(midway), stride);
      if (!is_open_between(index_of(at.node), index_of(next.node))) break;
      at = path[tries] = next;
      if (time_at(index_of(at.node)) < time_at(node)) return tries + 1;
    }
    path[0] = point_at(earliest);
    return 1;
  }

  /// Whether the box between two neighbours holds no wall, whose corner a step might cut.
  __device__ bool is_open_between(Index from, Index to) const {
    for (int corner = 1; corner < corners; ++corner) {
      const Index node{corner & 1 ? to[0] : from[0], corner & 2 ? to[1] : from[1],
                       corner & 4 ? to[2] : from[2]};
      if (!isfinite(time_at(node))) return false;
    }
    return true;
  }

 private:
  /// Per index. Differences are central, except on a ridge or beside a wall.
  __device__ double slope_at(Index node, int axis) const {
    const double here = time_at(node), below = time_at(node.moved(axis, -1)),
                 above = time_at(node.moved(axis, 1));
    if (isfinite(below) && isfinite(above) && fmax(below, above) >= here) return (above - below) / 2;
    if (!(fmin(below, above) < here)) return 0;
    return below <= above ? here - below : above - here;
  }

  /// In indices. Each corner's gradient counts as a unit vector, so that a slow node does not outweigh the
  /// rest.
  __device__ Direction downhill(const Point& point) const {
    const unsigned joined = joined_corners(point, [&](Index node) { return isfinite(time_at(node)); });
    Direction sum{};
    for (int corner = 0; corner < corners; ++corner) {
      if ((joined >> corner & 1) == 0) continue;
      double gradient[3];
      for (int axis = 0; axis < 3; ++axis)
        gradient[axis] = slope_at(corner_of(point, corner), axis) / grid_.step[axis];
      const double length = norm3d(gradient[0], gradient[1], gradient[2]);
      if (!(length > 0)) continue;
      for (int axis = 0; axis < 3; ++axis)
        sum.along[axis] -= weight_of(point, corner) * gradient[axis] / length / grid_.step[axis];
    }
    return sum;
  }

  /// Stays on the grid.
  __device__ Point moved(const Point& from, const Direction& direction, double cells) const {
    const double length = norm3d(direction.along[0], direction.along[1], direction.along[2]);
    if (!(length > 0)) return from;
    Point to;
    for (int axis = 0; axis < 3; ++axis) {
      const double wanted = from.node[axis] + from.fraction[axis] + cells * direction.along[axis] / length;
      const double index = fmin(fmax(wanted, 0.0), grid_.size[axis] - 1.0);
      to.node[axis] = static_cast<int>(floor(index + 0.5));
      to.fraction[axis] = index - to.node[axis];
    }
    return to;
  }

  const Grid& grid_;
  const Real* times_;
};

/// The nearest source whose cell has this node as a corner, or null.
__device__ const Point* source_at(const Grid& grid, const Source* sources, int count, Index node) {
  const Point* nearest = nullptr;
  const Point here = point_at(node);
  for (int i = 0; i < count; ++i) {
    const Point& point = sources[i].point;
    bool touches = true;
    for (int axis = 0; axis < 3; ++axis)
      touches &= fabs(point.node[axis] - node[axis] + point.fraction[axis]) < 1;
    if (touches &&
        (nearest == nullptr || distance_between(grid, point, here) < distance_between(grid, *nearest, here)))
      nearest = &point;
  }
  return nearest;
}

}  // namespace

/// Runs twice: without `rows` to find `lengths`, and with them to write each ray from its entry in `offsets`.
/// A length is negative if the ray ends short of every one of its field's `sources`.
extern "C" __global__ void __launch_bounds__(BLOCK)
    trace_rays(Grid grid, const Real* times, const Source* sources, int sources_per_field,
               const Point* receivers, int receiver_count, long long pairs, Placement placement,
               long long* lengths, const long long* offsets, double* rows) {
  const long long pair = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (pair >= pairs) return;
  const long long field = pair / receiver_count;
  const Descent descent(grid, times + field * grid.nodes);
  Point at = from_open_node(receivers[pair % receiver_count],
                            [&](Index node) { return isfinite(descent.time_at(node)); });
  long long length = 0;
  const auto add = [&](const Point& point) {
    for (int row = 0; rows != nullptr && row < placement.rank; ++row) {
      double coordinate = placement.shift[row];
      for (int axis = 0; axis < 3; ++axis)
        coordinate += placement.axes[axis][row] * (point.node[axis] + point.fraction[axis]);
      rows[(offsets[pair] + length) * placement.rank + row] = coordinate;
    }
    at = point;
    ++length;
  };

  bool is_short = false;
  if (isfinite(descent.time_at(index_of(at.node)))) {
    add(at);
    Point path[most_tries];
    sources += field * sources_per_field;
    // From the cell of a lone source the way is straight. Many would take too long to look through at each
    // step.
    const auto is_home = [&](Index node) {
      return sources_per_field == 1 && source_at(grid, sources, 1, node) != nullptr &&
             descent.is_open_between(node, index_of(sources->point.node));
    };
    while (const int count = is_home(index_of(at.node)) ? 0 : descent.advance(at, path)) {
      for (int i = 0; i < count; ++i) add(path[i]);
    }
    const Point* source = source_at(grid, sources, sources_per_field, index_of(at.node));
    const Point end = source != nullptr ? *source : point_at(index_of(at.node));
    if (distance_between(grid, at, end) > 0) add(end);
    is_short = source == nullptr && sources_per_field > 0;
  }
  lengths[pair] = is_short ? -length : length;
}
