// One visit to a tile: load it, sweep it until it is settled, store it, and find whom that affects.
#pragma once

#include "problem.cuh"
#include "walk.cuh"

namespace eikonal {

/// A set of axes, as bits.
using Axes = unsigned;

/// Where times can rise, a node may be at most this many of its crossing times ahead of the earliest waiting
/// tile. Fast nodes behind a slow barrier would otherwise start from a provisional time, and when that rose,
/// hold each other up and creep after it by one crossing at a time.
constexpr Real most_lead = 256;

/// Where a tile lies. One thread works this out for a whole team.
struct Place {
  Real* times;  ///< Of its first node.
  const Real* speed;
  Real stop;
  Index origin;
  int field;
  bool is_interior;  ///< It and its halo lie wholly on the grid.

  __device__ static Place of(const Problem& problem, const Queue& queue, unsigned tile) {
    Place place{.is_interior = true};
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
      const int first = place.origin[axis] = static_cast<int>(tile % queue.count[axis]) * tile_shape()[axis];
      place.is_interior &=
          first >= halo_of(axis) && first + tile_shape()[axis] + halo_of(axis) <= problem.size[axis];
      tile /= queue.count[axis];
    }
    place.field = static_cast<int>(tile);
    place.times = problem.times + place.field * problem.nodes + problem.offset(place.origin);
    place.speed = HAS_SPEED ? problem.speed + problem.offset(place.origin) : nullptr;
    place.stop = static_cast<Real>(problem.fields[place.field].stop);
    return place;
  }
};

class Tile {
 public:
  __device__ Tile(const Problem& problem, const Place& place, Real* cells)
      : problem_(problem),
        place_(place),
        stencil_(problem, problem.fields[place.field], place.origin),
        cells_(cells) {}

  /// Returns the axes along which the front seems to run towards lower indices.
  __device__ __forceinline__ Axes load() {
    Real times[per_lane];
    Real speeds[per_lane];
    if (place_.is_interior) {
      fetch<true>(times, speeds);
    } else {
      fetch<false>(times, speeds);
    }

    Real arrivals[3][2] = {{unreached, unreached}, {unreached, unreached}, {unreached, unreached}};
    for_each_face_node([&](const FaceNode& node) {
      arrivals[node.axis][node.side] = earlier(arrivals[node.axis][node.side], fabs(halo(node)));
    });
    unsigned base = never;
    Axes reversed = 0;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (is_flat(axis)) continue;
      const unsigned below = team::least(key_of(arrivals[axis][0]));
      const unsigned above = team::least(key_of(arrivals[axis][1]));
      if (above < below) reversed |= 1U << axis;
      base = min(base, min(below, above));
    }
    Real earliest = unreached;
#pragma unroll
    for (int n = 0; n < per_lane; ++n) earliest = earlier(earliest, fabs(times[n]));
    base = min(base, team::least(key_of(earliest)));

    // Counting from the tile's earliest time, a long path is rounded once a tile and not at every node.
    // The other schemes switch stencils at ties, and settle only if they see the very numbers that are
    // stored.
    base_ = !monotone || base >= key_of(unreached) ? 0 : time_of(base);
    const Real per_unit = problem_.per_unit;
    Real fastest = 0;
#pragma unroll
    for (int n = 0; n < per_lane; ++n) {
      const Real rate = fabs(speeds[n]) * per_unit;
      if (!is_held(times[n])) fastest = later(fastest, rate);
      cell(inner(n))[0] = copysign(fabs(times[n]) - base_, times[n]);
      cell(inner(n))[rate_shift] = rate;
    }
    crossing_ = team::least(key_of(kiln::quick_reciprocal(fastest)));
    // As held nodes, those of the halo never ask for another sweep. Second order must know the true ones.
    for_each_face_node([&](const FaceNode& node) {
      *cell(node.outside) = copysign(fabs(halo(node)) - base_, order == 1 ? Real(-1) : halo(node));
    });
    team::sync();
    return reversed;
  }

  /// Updates every node once, each after its neighbours behind it. Returns the axes along which a node has
  /// changed in front of one that depends on it; with none, the tile is settled.
  __device__ __forceinline__ Axes sweep(Axes reversed, Real earliest) {
    Walk walk(cells_, reversed);
    const Real slack = resolution * base_, tolerance = problem_.tolerance, stop = place_.stop - base_;
    const Real horizon = earliest * (1 + Real(0x1p-19));  // With what its key has cut off.
    Real unsettled[3] = {};
#pragma unroll Walk::unrolled
    for (int step = 0; step < Walk::steps; ++step) {
      Real* node = walk.node();
      const Real old = *node;
      const Real rate = fabs(node[rate_shift]);
      Real time = stencil_.solve(node, walk.place(), rate);
      const Real crossing = kiln::quick_reciprocal(rate);
      const Real margin = slack + tolerance * crossing;
      const auto is_below = [&](Real a, Real b) { return a * (1 + resolution) + margin < b; };
      if constexpr (!monotone) {
        if (time > stop) time = unreached;
        const bool is_new = !is_held(old) && (old == unreached || is_below(old, time));
        if (is_new && time > horizon + most_lead * crossing) {
          if (walk.is_active()) earliest_put_off_ = earlier(earliest_put_off_, time);
          time = unreached;
        }
      }
      const bool is_free = walk.is_active() & !is_held(old);
      const bool rises = is_below(old, time);
      // With first order, only a source that may be overtaken could rise.
      const bool is_kept = is_free & (!monotone | (!rises & (time <= stop)));
      const bool changes = is_kept & (is_below(time, old) | (!monotone & rises));
      const Real news = !changes ? NAN : !monotone && rises ? old : time;
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        if (is_flat(axis)) continue;
        const Real below = node[-pitch_of(axis)], above = node[pitch_of(axis)];
        unsettled[axis] += dependence(walk.is_reversed(axis) ? above : below, news);
      }
      // Changes too small to be news are kept too, so that they add up to news rather than to an error.
      if (is_kept) node[0] = time;
      if (changes) {
        node[rate_shift] = -rate;  // The mark of a changed node.
        if (!monotone && rises) lowest_raised_ = earlier(lowest_raised_, old);
      }
      walk.advance();
      team::sync();
    }
    Axes axes = 0;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis)
      axes |= !is_flat(axis) && team::any(unsettled[axis] > 0) ? 1U << axis : 0;
    return axes;
  }

  __device__ __forceinline__ void store() {
    Real* const times = place_.times;
    const Strides strides(problem_);
#pragma unroll
    for (int n = 0; n < per_lane; ++n) {
      const Real time = *cell(inner(n));
      if (!is_held(time)) __stcg(times + strides.offset(inner(n)), time + base_);
    }
  }

  /// For each face, the key of the earliest change that affects the tile beyond it, or `never`.
  __device__ __forceinline__ void find_news(unsigned (&news)[3][2]) {
    // What a node held before it rose is lost, so the tile's lowest such time stands in for it.
    const Real raised = monotone ? unreached : time_of(team::least(key_of(lowest_raised_)));
    Real earliest[3][2] = {{unreached, unreached}, {unreached, unreached}, {unreached, unreached}};
    for_each_face_node([&](const FaceNode& node) {
      const Real time = (monotone ? *cell(node.inside) : earlier(*cell(node.inside), raised)) + base_;
      const bool matters = has_changed(node.inside) & depends(halo_[node.axis][node.side][0][node.n], time);
      if (matters) earliest[node.axis][node.side] = earlier(earliest[node.axis][node.side], time);
    });
#pragma unroll
    for (int face = 0; face < 6; ++face)
      news[face / 2][face % 2] = is_flat(face / 2) ? never : least_key(earliest[face / 2][face % 2]);
    team::sync();
  }

  /// The key of the earliest time that was too far ahead to be stored, or `never`.
  __device__ unsigned put_off() const { return monotone ? never : least_key(earliest_put_off_); }
  /// The key of the shortest time in which a front crosses one of the tile's cells.
  __device__ unsigned crossing() const { return crossing_; }

 private:
  __device__ static unsigned least_key(Real time) {
    const unsigned key = team::least(key_of(time));
    return key < key_of(unreached) ? key : never;
  }

  struct Strides {
    int plane, row;

    __device__ explicit Strides(const Problem& problem)
        : plane(static_cast<int>(problem.plane_stride)), row(problem.size[2]) {}
    __device__ int offset(Index node) const { return node[0] * plane + node[1] * row + node[2]; }
    __device__ int offset(const Share& node) const { return offset(node.of_lane) + offset(node.fixed); }
  };

  /// Starts all loads before it waits for any. Times bypass the first-level cache, which may hold what
  /// another multiprocessor has since replaced.
  template <bool is_interior>
  __device__ __forceinline__ void fetch(Real (&times)[per_lane], Real (&speeds)[per_lane]) {
    const Strides strides(problem_);
    const auto exists = [&](const Share& node) {
      bool exists = true;
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        const int room = problem_.size[axis] - place_.origin[axis] - node.of_lane[axis];
        if (!is_flat(axis))
          exists &= node.fixed[axis] < 0 ? place_.origin[axis] > 0 : node.fixed[axis] < room;
      }
      return is_interior || exists;
    };
    // The tile's first node stands in for absent ones, which spares a branch.
    const auto offset = [&](const Share& node) {
      return strides.offset(node) & -static_cast<int>(exists(node));
    };
    const auto time_at = [&](const Share& node) {
      const Real time = __ldcg(place_.times + offset(node));
      return exists(node) ? time : wall;
    };
    for_each_face_node([&](const FaceNode& node) { halo(node) = time_at(node.outside); });
#pragma unroll
    for (int n = 0; n < per_lane; ++n) {
      times[n] = time_at(inner(n));
      speeds[n] = HAS_SPEED ? __ldg(place_.speed + offset(inner(n))) : 1;
    }
  }

  __device__ Real* cell(const Share& node) const {
    return cells_ + cell_of(node.of_lane) + cell_of(node.fixed);
  }
  __device__ bool has_changed(const Share& node) const { return signbit(cell(node)[rate_shift]); }
  __device__ Real& halo(const FaceNode& node) { return halo_[node.axis][node.side][node.layer][node.n]; }

  /// Whether a neighbour that holds `time` can be affected by a change at `news`. With second order, so can
  /// the node behind it.
  __device__ static bool depends(Real time, Real news) { return order == 2 ? time >= news : time > news; }
  /// The same as a number above 0, since a GPU adds twice as fast as it compares.
  __device__ static Real dependence(Real time, Real news) {
    return order == 2 || !is_single ? depends(time, news) : saturate(time - news);
  }

  const Problem& problem_;
  const Place& place_;
  const Stencil stencil_;
  Real* const cells_;
  Real base_ = 0;  ///< The time that the cells count from.
  Real lowest_raised_ = unreached;
  Real earliest_put_off_ = unreached;
  unsigned crossing_ = 0;
  Real halo_[3][2][order][per_face];
};

}  // namespace eikonal
