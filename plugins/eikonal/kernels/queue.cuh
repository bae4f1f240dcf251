// Waking tiles.
//
// Tiles are coloured like a chessboard, and even rounds run the even colour. No tile is then written while a
// neighbour reads it, so the result does not depend on timing.
#pragma once

#include "times.cuh"

namespace eikonal {

/// Why a tile waits. Of several claims, the earliest stays.
struct Claim {
  unsigned time;      ///< The key of the earliest change that it has not seen.
  unsigned crossing;  ///< The key of the time in which the front that brought it crosses a cell.

  __device__ unsigned long long packed() const {
    return static_cast<unsigned long long>(time) << 32 | crossing;
  }
  __device__ static Claim from(unsigned long long bits) {
    return {static_cast<unsigned>(bits >> 32), static_cast<unsigned>(bits)};
  }
};

__device__ __forceinline__ void enlist(const Queue& queue, int list, unsigned tile) {
  const unsigned place = atomicAdd(&queue.progress->list[list].length, 1U);
  queue.tiles[static_cast<size_t>(list) * queue.capacity + place] = tile;
}

/// Puts the tile on `list`, unless it waits already.
__device__ __forceinline__ void wake(const Queue& queue, int list, unsigned tile, Claim claim) {
  if (atomicMin(&queue.claims[tile], claim.packed()) == nothing) enlist(queue, list, tile);
}

/// Before the first round: wakes each tile whose stencils, of either order, can reach a source's node.
__device__ inline void wake_around(const Queue& queue, const Grid& grid, int field, Index node, Real time) {
  const Claim claim{key_of(time), 0};
  for (int axis = 0; axis < 3; ++axis) {
    for (int steps = -2; steps <= 2; ++steps) {
      const Index reader = node.moved(axis, steps);
      if (!contains(grid, reader)) continue;
      unsigned tile = field;
      int colour = 0;
      for (int d = 0; d < 3; ++d) {
        tile = tile * queue.count[d] + reader[d] / queue.tile[d];
        colour ^= reader[d] / queue.tile[d] & 1;
      }
      // Most nodes of a large source find the work done, and need no atomic.
      if (__ldcg(&queue.claims[tile]) <= claim.packed()) continue;
      wake(queue, colour, tile, claim);
      atomicMin(&queue.progress->list[0].earliest, claim.time);
      atomicMin(&queue.progress->list[colour].earliest, claim.time);
    }
  }
}

}  // namespace eikonal
