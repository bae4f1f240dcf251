// The corners of the cell that holds a point. Bit d of a corner is set if it is not the nearest node along d.
#pragma once

#include "times.cuh"

namespace eikonal {

constexpr int corners = 8;

/// False for a corner that lies across an axis on which the point is at a node.
__device__ __forceinline__ bool has_corner(const Point& point, int corner) {
  for (int axis = 0; axis < 3; ++axis) {
    if ((corner >> axis & 1) != 0 && point.fraction[axis] == 0) return false;
  }
  return true;
}

__device__ __forceinline__ Index corner_of(const Point& point, int corner) {
  Index node = index_of(point.node);
  for (int axis = 0; axis < 3; ++axis)
    node[axis] += (corner >> axis & 1) * (point.fraction[axis] < 0 ? -1 : 1);
  return node;
}

/// The corner's weight in linear interpolation.
__device__ __forceinline__ double weight_of(const Point& point, int corner) {
  double weight = 1;
  for (int axis = 0; axis < 3; ++axis)
    weight *= (corner >> axis & 1) != 0 ? fabs(point.fraction[axis]) : 1 - fabs(point.fraction[axis]);
  return weight;
}

/// Whether the point lies midway between the nearest node and this corner, or the corner is that node.
__device__ __forceinline__ bool is_nearest(const Point& point, int corner) {
  for (int axis = 0; axis < 3; ++axis) {
    if ((corner >> axis & 1) != 0 && fabs(point.fraction[axis]) != 0.5) return false;
  }
  return true;
}

/// The same point, counted from an open node if it has several nearest ones.
template <class IsOpen>
__device__ __forceinline__ Point from_open_node(Point point, IsOpen is_open) {
  for (int corner = 0; corner < corners; ++corner) {
    const Index node = corner_of(point, corner);
    if (!is_nearest(point, corner) || !is_open(node)) continue;
    for (int axis = 0; axis < 3; ++axis) {
      point.fraction[axis] += point.node[axis] - node[axis];
      point.node[axis] = node[axis];
    }
    break;
  }
  return point;
}

/// As bits, the corners that open nodes join to the nearest one along the cell's edges. Nothing then leaks
/// through a diagonal wall.
template <class IsOpen>
__device__ __forceinline__ unsigned joined_corners(const Point& point, IsOpen is_open) {
  unsigned joined = 0;
  for (int corner = 0; corner < corners; ++corner) {
    bool touches = corner == 0;
    for (int axis = 0; axis < 3; ++axis) touches |= (joined >> (corner & ~(1 << axis)) & 1) != 0;
    if (touches && has_corner(point, corner) && is_open(corner_of(point, corner))) joined |= 1U << corner;
  }
  return joined;
}

__device__ __forceinline__ Point point_at(Index node) { return {{node[0], node[1], node[2]}, {}}; }

__device__ __forceinline__ double distance_between(const Grid& grid, const Point& a, const Point& b) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double apart =
        (a.node[axis] - b.node[axis] + (a.fraction[axis] - b.fraction[axis])) * grid.step[axis];
    sum += apart * apart;
  }
  return sqrt(sum) * grid.unit;
}

}  // namespace eikonal
