// Which lane handles which node of a tile: when it is loaded or stored, and in a sweep.
#pragma once

#include "layout.cuh"

namespace eikonal {

/// A node as the sum of a part that depends on the lane and a part that is known when compiling.
struct Share {
  Index of_lane;
  Index fixed;
};

/// The lane's node number `n` of the tile.
__device__ __forceinline__ Share inner(int n) {
  return {place_in(tile_shape(), team::lane()), place_in(tile_shape(), n * lanes)};
}

/// A node of the halo, and its mirror image in the face.
struct FaceNode {
  int axis, side, layer, n;
  Share outside;
  Share inside;
};

constexpr int thinnest =
    min_of(min_of(tile_shape()[0], tile_shape()[2]), tile_shape()[dimensions == 2 ? 0 : 1]);
constexpr int per_face = (tile_nodes / thinnest + lanes - 1) / lanes;

template <int face = 0, class Action>
__device__ __forceinline__ void for_each_face_node(Action action) {
  constexpr int axis = face / (2 * order), side = face / order % 2, layer = face % order;
  constexpr int area = is_flat(axis) ? 0 : volume_of(face_shape(axis)), last = tile_shape()[axis] - 1;
#pragma unroll
  for (int n = 0; n * lanes < area; ++n) {
    // Where a face is smaller than the team, lanes repeat each other's work.
    const Index of_lane = place_in(face_shape(axis), team::lane() & (area - 1));
    const Index fixed = place_in(face_shape(axis), n * lanes);
    action(FaceNode{axis,
                    side,
                    layer,
                    n,
                    {of_lane, fixed.with(axis, side == 0 ? -1 - layer : last + 1 + layer)},
                    {of_lane, fixed.with(axis, side == 0 ? layer : last - layer)}});
  }
  if constexpr (face + 1 < 6 * order) for_each_face_node<face + 1>(action);
}

/// A lane's way through a sweep. It walks down lines of the first axis, one step behind the lanes before it
/// on the other two, so that each node finds its neighbours behind it updated.
class Walk {
  static constexpr int cell_bytes = sizeof(Real);
  static constexpr int depth = tile_shape()[0];
  static constexpr int rows = min_of(tile_shape()[1], min_of(lanes, 4));
  static constexpr int columns = lanes / rows;
  static constexpr int row_groups = tile_shape()[1] / rows;
  static_assert(depth >= rows && (columns == tile_shape()[2] || depth * row_groups >= columns),
                "a lane would begin a line before the last lane has ended the one beside it");

 public:
  static constexpr int steps = per_lane + rows + columns - 2;
  static constexpr int unrolled = monotone && is_single ? min_of(steps, UNROLL) : 1;

  __device__ Walk(Real* cells, unsigned reversed) : reversed_(reversed), turn_(-(row() + column())) {
    start_ = reinterpret_cast<char*>(cells + cell_of(place_at(0)));
#pragma unroll
    for (int axis = 0; axis < 3; ++axis)
      strides_[axis] = (is_reversed(axis) ? -cell_bytes : cell_bytes) * pitch_of(axis);
  }

  /// Before it begins and after it ends, a lane goes round again without effect. That keeps it in its own
  /// bank.
  __device__ bool is_active() const { return turn_ < per_lane; }
  __device__ bool is_reversed(int axis) const { return (reversed_ >> axis & 1) != 0; }
  __device__ Index place() const { return place_at(turn_); }
  __device__ Real* node() const {
    const Index moved = moved_at(turn_);
    return reinterpret_cast<Real*>(
        start_ + (moved[0] * strides_[0] + moved[1] * strides_[1] + moved[2] * strides_[2]));
  }
  __device__ void advance() { ++turn_; }

 private:
  __device__ static int row() { return team::lane() / columns; }
  __device__ static int column() { return team::lane() % columns; }

  /// How far a lane is from its first node.
  __device__ static Index moved_at(unsigned turn) {
    const Index lines = place_in({tile_shape()[2] / columns, row_groups, depth}, turn % per_lane);
    return {lines[2], lines[1] * rows, lines[0] * columns};
  }
  __device__ Index place_at(unsigned turn) const {
    Index place = moved_at(turn) + Index{0, row(), column()};
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) place[axis] ^= is_reversed(axis) ? tile_shape()[axis] - 1 : 0;
    return place;
  }

  unsigned reversed_;
  unsigned turn_;
  char* start_;  ///< Counting bytes saves an instruction in each step.
  Index strides_;
};

}  // namespace eikonal
