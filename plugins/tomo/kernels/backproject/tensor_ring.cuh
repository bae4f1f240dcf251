// What the tensor-core projectors of both directions share: some threads load stages into a ring in shared
// memory, and teams of the others multiply them by weights, 16 rows at a time.
#pragma once

#include <kiln/device/tensor_core.cuh>

#include "common.cuh"

namespace tomo {

constexpr int slices = SLICE_BLOCK;
constexpr Storage storage = Storage::STORAGE;
constexpr int slots = STAGES;
constexpr int team_size = TEAM;  // The threads of one product: a warp (mma) or a warpgroup (wgmma).
constexpr int loading_threads = 128;

constexpr bool is_split = storage == Storage::split;
constexpr int columns = is_split ? 2 * slices : slices;
using Product = kiln::TensorProduct<team_size, columns, slices>;
using Layout = Product::Layout;

/// A thread's share of a patch. The small terms of split data have sums of their own, because tensor cores
/// truncate with each addition.
struct Sums {
  float large[slices / 2];
  float small[slices / 2];

  /// Between the last product and the first `total`.
  __device__ __forceinline__ void release() {
    Product::release(large);
    if constexpr (is_split) Product::release(small);
  }
  __device__ __forceinline__ float total(int i) const { return is_split ? large[i] + small[i] : large[i]; }
};

/// Starts `Count` products with the rows of `matrix` from `16 * first` on. For split data, the remainders of
/// the weights follow the weights.
template <int Count>
__device__ __forceinline__ void start_products(Sums& sums,
                                               uint32_t (&weights)[is_split ? 2 * Count : Count][4],
                                               kiln::SharedAddress matrix, int first) {
  Product::begin(weights);
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    const int row = (first + i) * 16;
    if constexpr (is_split) Product::add(sums.small, weights[i], matrix, row, slices);
    Product::add(sums.large, weights[i], matrix, row, 0);
    if constexpr (is_split) Product::add(sums.small, weights[is_split ? Count + i : i], matrix, row, 0);
  }
  Product::commit();
}

/// One lane may arrive for its warp, but compute-sanitizer cannot follow that to the reads of mma, and
/// reports races.
constexpr int threads_per_arrival = team_size == 128 ? 32 : 1;

__device__ __forceinline__ void arrive(kiln::SplitBarrier& barrier) {
  if constexpr (threads_per_arrival > 1) __syncwarp();
  if (threadIdx.x % threads_per_arrival == 0) barrier.arrive();
}

/// A stage's place in the ring, and how many stages had that place before.
struct Turn {
  int slot = 0;
  int lap = 0;

  __device__ void advance() {
    lap += slot == slots - 1;
    slot = slot == slots - 1 ? 0 : slot + 1;
  }
};

/// Ends a loading thread's copies for a stage. The one before is handed over only now that this one is on its
/// way, so that the memory system always has work.
__device__ __forceinline__ void wait_for_last_stage() {
  kiln::commit_copies();
  kiln::wait_for_copies<1>();
  Product::publish_operands();
}

// Where it is possible, the loading threads give their registers to the others.
constexpr int loader_registers = 32;

__device__ __forceinline__ void become_loader() {
  if constexpr (team_size == 128) kiln::give_up_registers<loader_registers>();
}

template <int SummingThreads>
__device__ __forceinline__ void become_summer() {
  constexpr int block = SummingThreads + loading_threads;
  constexpr int in_all = 65536 / block / 8 * 8 * block;
  if constexpr (team_size == 128)
    kiln::take_registers<(in_all - loader_registers * loading_threads) / SummingThreads / 8 * 8>();
}

}  // namespace tomo
