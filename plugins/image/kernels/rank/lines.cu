// The least key of a long window along one axis. The windows of a thread's outputs share their middle, so
// that each costs three comparisons and its share of that middle.
#include "strip.cuh"

using namespace image::ranks;

constexpr int outputs = SPAN;

struct Lanes {
  Key keys[width];
};

/// A thread's columns along the axis. If it `is_plain`, all are there and no window leaves the slab.
template <bool is_plain>
struct Line {
  const Key* samples;
  Key* results;
  const Extent& axis;
  const Rule& rule;
  int count;

  /// Lowers `least` to the keys at a step along the axis.
  __device__ __forceinline__ void take(Index step, Lanes& least) const {
    const Keys keys(rule);
    const Index offset =
        is_plain ? (Index(axis.out_begin - axis.before - axis.in_begin) + step) * Index(axis.in_stride)
                 : offset_along(axis, step, rule.border);
    const bool is_cval = !is_plain && offset < 0;
    for (int x = 0; x < (is_plain ? width : count); ++x) {
      const Key bits = is_cval ? bits_of_cval(rule) : __ldg(samples + offset + x * gap);
      least.keys[x] = lower(least.keys[x], keys.key_of(bits));
    }
  }

  /// `window` must be at least `span`.
  template <int span>
  __device__ __forceinline__ void sweep(Index first, int window) const {
    Lanes least;
    for (Key& key : least.keys) key = last_key;
    Lanes tail = least;
#pragma unroll(is_plain ? 8 : 1)
    for (int step = span; step < window; ++step) take(first + step, least);
    Lanes heads[span];
#pragma unroll(is_plain ? span : 1)
    for (int step = span - 1; step >= 0; --step) {
      take(first + step, least);
      heads[step] = least;
    }
    const Keys keys(rule);
#pragma unroll(is_plain ? span : 1)
    for (int step = 0; step < span; ++step) {
      if (!is_plain && first + step >= axis.out_count) break;
      if (step > 0) take(first + window - 1 + step, tail);
      Key* to = results + (first + step) * Index(axis.out_stride);
      for (int x = 0; x < (is_plain ? width : count); ++x) {
        to[x * gap] = keys.bits_of(lower(heads[step].keys[x], tail.keys[x]));
      }
    }
  }

  __device__ __forceinline__ void run(Index first, int window) const {
    if (window >= outputs) return sweep<outputs>(first, window);
#pragma unroll 1
    for (int step = 0; step < outputs; ++step) sweep<1>(first + step, window);
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK)
    sweep_lines(const Key* samples, Key* results, Extent items, Extent axis, Extent rows, Extent columns,
                Rule rule, int window) {
  const Strip strip({items.out_count, rows.out_count, pieces(axis.out_count, outputs), columns.out_count});
  if (strip.count == 0) return;
  samples += (items.out_begin - items.in_begin + strip.at[0]) * items.in_stride +
             (rows.out_begin - rows.in_begin + strip.at[1]) * rows.in_stride +
             (columns.out_begin - columns.in_begin + strip.at[3]);
  results += strip.at[0] * items.out_stride + strip.at[1] * rows.out_stride + strip.at[3];
  const Index first = strip.at[2] * outputs;
  const Index start = axis.out_begin - axis.before - axis.in_begin + first;
  if (strip.count == width && first + outputs <= axis.out_count && start >= 0 &&
      start + outputs + window - 1 <= axis.in_count) {
    Line<true>{samples, results, axis, rule, width}.run(first, window);
  } else {
    Line<false>{samples, results, axis, rule, strip.count}.run(first, window);
  }
}
