// How kernels that pass once over the nodes share them out.
#pragma once

#include "times.cuh"

namespace eikonal {

/// A thread's nodes: RUN of them, BLOCK apart, all of one field.
struct NodeRun {
  static constexpr int most = RUN;

  __device__ explicit NodeRun(const Grid& grid) {
    const auto blocks = static_cast<unsigned>((grid.nodes + BLOCK * RUN - 1) / (BLOCK * RUN));
    field = static_cast<int>(blockIdx.x / blocks);
    first = static_cast<long long>(blockIdx.x % blocks) * BLOCK * RUN + threadIdx.x;
    count = static_cast<int>(min(static_cast<long long>(RUN), (grid.nodes - first + BLOCK - 1) / BLOCK));
  }
  __device__ long long operator[](int n) const { return first + n * BLOCK; }

  int field;
  long long first;
  int count;
};

/// Keeps the smallest index that any thread reports.
__device__ __forceinline__ void note_first(unsigned long long& first, long long index) {
  if (static_cast<unsigned long long>(index) < __ldcg(&first))
    atomicMin(&first, static_cast<unsigned long long>(index));
}

}  // namespace eikonal
