// Union-find over runs, for many threads at once.
#pragma once

#include "records.cuh"

namespace image::label {

__device__ __forceinline__ unsigned thread_in_grid() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// The rank of the run that holds a bit.
__device__ __forceinline__ int rank_at(const Word& word, int bit) {
  return __popc(word.starts << (31 - bit)) - 1;
}

/// A node's parent only ever changes to another node of its tree that is lower than the node. So a parent
/// that is out of date does no harm, and a forest `is_cached` if it may read such ones. That spares the GPU a
/// queue at the root of a large component.
template <bool is_cached>
struct Forest {
  unsigned* parents;
  unsigned words;

  __device__ unsigned* slot(unsigned word, int rank) const { return &parents[rank * words + word]; }
  __device__ unsigned* slot(unsigned node) const { return slot(node / word_bits, node % word_bits); }
  __device__ unsigned parent(unsigned node) const {
    if constexpr (is_cached) return __ldca(slot(node));
    return *static_cast<volatile unsigned*>(slot(node));
  }

  __device__ unsigned root(unsigned node) const {
    for (unsigned above = parent(node); above != node; above = parent(node)) node = above;
    return node;
  }

  /// Any ancestor will do, so racing stores do no harm. A forest in shared memory is never cached, and there
  /// an atomic leaves compute-sanitizer's racecheck only true faults to report.
  __device__ void shorten(unsigned node, unsigned ancestor) const {
    if constexpr (is_cached) {
      *static_cast<volatile unsigned*>(slot(node)) = ancestor;
    } else {
      atomicMin(slot(node), ancestor);
    }
  }

  /// Points each node on the way at its grandparent.
  __device__ unsigned root_by_shortcuts(unsigned node) const {
    unsigned above = parent(node);
    if (above == node) return node;
    for (unsigned next = parent(above); next != above; next = parent(above)) {
      shorten(node, next);
      node = above;
      above = next;
    }
    return above;
  }

  /// Only the swap tells for certain whether a node is still a root.
  __device__ void unite(unsigned one, unsigned other) const {
    while (true) {
      one = root_by_shortcuts(one);
      other = root_by_shortcuts(other);
      if (one == other) return;
      const unsigned higher = max(one, other);
      other = min(one, other);
      one = atomicCAS(slot(higher), higher, other);
      if (one == higher) return;
    }
  }
};

template <bool is_cached = true>
__device__ __forceinline__ Forest<is_cached> forest_of(const Chunk& chunk) {
  return {chunk.parents, chunk.all_words};
}

/// The index in the chunk of the first element of a run.
__device__ __forceinline__ unsigned first_element(const Chunk& chunk, unsigned word, int rank) {
  unsigned starts = chunk.words[word].starts;
  for (; rank > 0; --rank) starts &= starts - 1;
  return word / chunk.row_words * chunk.columns + word % chunk.row_words * word_bits + __ffs(starts) - 1;
}

}  // namespace image::label
