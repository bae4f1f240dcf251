// A stable sort of any number of floats by one block, in shared or global memory.
//
// Threads sort runs of `Items` in registers. Each round then merges pairs of runs: a thread finds by
// bisection where its `Items` results begin in both, and merges from there. An odd `Items` spreads the lanes
// over all banks.
#pragma once

#include "common.cuh"

namespace tomo::stripes {

/// A value, as an integer of the same order, above the place that it had.
using Entry = long long;

__device__ inline int key_of(Entry entry) { return static_cast<int>(entry >> 32); }
__device__ inline int place_of(Entry entry) { return static_cast<int>(entry); }
__device__ inline int flip_negative(int bits) { return bits ^ (bits >> 31 & INT_MAX); }
__device__ inline float value_of(Entry entry) { return __int_as_float(flip_negative(key_of(entry))); }

__device__ inline Entry entry_of(float value, int place) {
  const int key = flip_negative(__float_as_int(value + 0.0f));  // The sum makes -0 and 0 a tie.
  return static_cast<Entry>(key) << 32 | static_cast<unsigned>(place);
}

template <int Threads, int Items>
struct MergeSort {
  Entry* entries;  ///< Both have room for `count`. They may have changed places after `sort`.
  Entry* spare;
  int count;

  /// All threads call it, and then see the result in `entries`. No value may be NaN.
  __device__ __forceinline__ void sort(const float* values, int first_place = 0) {
#pragma unroll 8
    for (int i = threadIdx.x; i < count; i += Threads) entries[i] = entry_of(values[i], first_place + i);
    meet<Threads>();
    for (int first = threadIdx.x * Items; first < count; first += Threads * Items) sort_run(first);
    meet<Threads>();
    merge_runs(1);
  }

  /// The same, where `entries` holds sorted runs of `parts` times `Items`. `parts` is a power of two.
  __device__ __forceinline__ void merge_runs(int parts) {
    for (; parts * Items < count; parts *= 2) {
      for (int part = threadIdx.x; part * Items < count; part += Threads) {
        merge(part * Items, (part & -2 * parts) * Items, parts * Items);
      }
      Entry* const merged = spare;
      spare = entries;
      entries = merged;
      meet<Threads>();
    }
  }

 private:
  __device__ __forceinline__ Entry read(int index, int end) const {
    return index < end ? entries[index] : LLONG_MAX;
  }

  /// Only neighbours change places, which keeps ties in order.
  __device__ __forceinline__ void sort_run(int first) const {
    Entry run[Items];
#pragma unroll
    for (int k = 0; k < Items; ++k) run[k] = read(first + k, count);
#pragma unroll
    for (int round = 0; round < Items; ++round) {
#pragma unroll
      for (int k = round % 2; k + 1 < Items; k += 2) {
        const Entry low = run[k];
        const Entry high = run[k + 1];
        const bool swaps = key_of(high) < key_of(low);
        run[k] = swaps ? high : low;
        run[k + 1] = swaps ? low : high;
      }
    }
#pragma unroll
    for (int k = 0; k < Items; ++k) {
      if (first + k < count) entries[first + k] = run[k];
    }
  }

  /// Writes the results from `first` on, of the two runs of `length` that start at `begin`.
  __device__ __forceinline__ void merge(int first, int begin, int length) const {
    const int middle = min(begin + length, count);
    const int end = min(middle + length, count);
    const int both = first + middle;  // The sum of the two indices at which the thread starts.
    int left = max(begin, both - end);
    for (int limit = min(first, middle); left < limit;) {
      const int trial = (left + limit) >> 1;
      const bool is_earlier = key_of(entries[trial]) <= key_of(entries[both - 1 - trial]);
      left = is_earlier ? trial + 1 : left;
      limit = is_earlier ? limit : trial;
    }
    int right = both - left;
    Entry from_left = read(left, middle);
    Entry from_right = read(right, end);
#pragma unroll
    for (int k = 0; k < Items; ++k) {
      const bool takes_right = key_of(from_right) < key_of(from_left);
      if (first + k < end) spare[first + k] = takes_right ? from_right : from_left;
      right += takes_right;
      left += !takes_right;
      const Entry next = read(takes_right ? right : left, takes_right ? end : middle);
      from_left = takes_right ? from_left : next;
      from_right = takes_right ? next : from_right;
    }
  }
};

}  // namespace tomo::stripes
