// The threads that share a phase, and what a block does together. A block of one thread, the CPU's default,
// meets no barrier and no warp operation here.
#pragma once

namespace genetics::simulate {

constexpr int block_threads = BLOCK;
constexpr unsigned whole_warp = 0xffffffff;

__device__ inline void sync_block() {
  if constexpr (block_threads > 1) __syncthreads();
}

/// The items `first`, `first + step` and so on, below `end`.
struct Share {
  int64_t first;
  int64_t end;
  int step;
};

struct Crew {
  int block = 0;
  int blocks = 1;

  /// Groups of threads take turns, so that their accesses coalesce. A lone thread takes a run, for its cache.
  __device__ Share share(int64_t count, int group_threads = 1) const {
    if constexpr (block_threads == 1) return {count * block / blocks, count * (block + 1) / blocks, 1};
    const int groups = block_threads / group_threads;
    return {block * groups + static_cast<int>(threadIdx.x) / group_threads, count, blocks * groups};
  }

  template <class Work>
  __device__ __forceinline__ void for_each(int64_t count, Work work) const {
    const Share mine = share(count);
#pragma unroll 1
    for (int64_t i = mine.first; i < mine.end; i += mine.step) work(i);
  }

  /// Calls `work(first_row, rows, column)` for each of `width` columns of each strip of rows.
  template <class Work>
  __device__ __forceinline__ void for_each_strip(int rows, int strip_rows, int width, Work work) const {
    const int64_t count = static_cast<int64_t>((rows + strip_rows - 1) / strip_rows) * width;
    for_each(count, [&](int64_t item) {
      // A division of 64 bits costs as much as the work.
      const int strip = count <= UINT_MAX ? static_cast<unsigned>(item) / width : item / width;
      const int first_row = strip * strip_rows;
      work(first_row, min(strip_rows, rows - first_row), static_cast<int>(item - int64_t{strip} * width));
    });
  }
};

/// The sum of `value` over the block's earlier threads. `total` is that over all.
__device__ inline int64_t block_prefix(int64_t value, int64_t& total) {
  total = value;
  if constexpr (block_threads == 1) return 0;
  __shared__ int64_t warp_totals[32];
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  int64_t sum = value;
  for (int distance = 1; distance < 32; distance *= 2) {
    const int64_t earlier = __shfl_up_sync(whole_warp, sum, distance);
    if (lane >= distance) sum += earlier;
  }
  __syncthreads();
  if (lane == 31) warp_totals[warp] = sum;
  __syncthreads();
  total = 0;
#pragma unroll 1
  for (int other = 0; other < block_threads / 32; ++other) {
    if (other < warp) sum += warp_totals[other];
    total += warp_totals[other];
  }
  return sum - value;
}

__device__ __noinline__ int64_t block_sum(int64_t value) {
  int64_t total = 0;
  block_prefix(value, total);
  return total;
}

/// Calls `store(i, sum of term(j) for j < i)` for each i, and returns the sum of all terms.
template <class Term, class Store>
__device__ __forceinline__ int block_scan(int count, Term term, Store store) {
  const int each = (count + block_threads - 1) / block_threads;
  const int begin = min(static_cast<int>(threadIdx.x) * each, count);
  const int end = min(begin + each, count);
  int own = 0;
  for (int i = begin; i < end; ++i) own += term(i);
  int64_t total = 0;
  auto before = static_cast<int>(block_prefix(own, total));
  for (int i = begin; i < end; ++i) {
    const int value = term(i);
    store(i, before);
    before += value;
  }
  return static_cast<int>(total);
}

/// A sum that is rounded alike for every size of block.
template <class Term>
__device__ __forceinline__ double ordered_sum(int count, Term term) {
  constexpr int strands = 512;
  __shared__ double partial[strands];
  sync_block();
#pragma unroll 1
  for (int strand = threadIdx.x; strand < strands; strand += block_threads) {
    double sum = 0;
    for (int i = strand; i < count; i += strands) sum += term(i);
    partial[strand] = sum;
  }
#pragma unroll 1
  for (int half = strands / 2; half > 0; half /= 2) {
    sync_block();
    for (int strand = threadIdx.x; strand < half; strand += block_threads) {
      partial[strand] += partial[strand + half];
    }
  }
  sync_block();
  return partial[0];
}

/// The first index from `begin` at which `is_before` fails, or `end`.
template <class Predicate>
__device__ __forceinline__ int partition_point(int begin, int end, Predicate is_before) {
  if (begin >= end) return begin;
  for (int count = end - begin; count > 1; count -= count >> 1) {
    begin += is_before(begin + (count >> 1) - 1) ? count >> 1 : 0;
  }
  return begin + (is_before(begin) ? 1 : 0);
}

/// A shift that leaves `value` below `limit`, and not far below.
__device__ inline int shift_below(int64_t value, int limit) {
  return max(0, 64 - __clzll(value) - (31 - __clz(max(limit, 1))));
}

}  // namespace genetics::simulate
