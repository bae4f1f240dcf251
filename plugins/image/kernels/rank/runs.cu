// The least key of any footprint. Once each key stands for the `span` keys from it on, two of them cover any
// run of up to twice that length.
#include "strip.cuh"

using namespace image::ranks;

extern "C" __global__ void __launch_bounds__(BLOCK)
    double_span(const Key* __restrict__ keys, Key* __restrict__ doubled, long long count, int span) {
  const Strip strip({1, 1, 1, count});
  for (int x = 0; x < strip.count; ++x) {
    const Index i = strip.at[3] + x * gap;
    doubled[i] = lower(keys[i], keys[i + span]);
  }
}

/// Unless these runs are the first, `results` holds what the earlier ones gave.
extern "C" __global__ void __launch_bounds__(BLOCK)
    take_runs(const Key* __restrict__ keys, Key* __restrict__ results, Padded padded,
              const Run* __restrict__ runs, int run_count, Rule rule, int span, bool is_first) {
  const Strip strip(padded.counts);
  if (strip.count == 0) return;
  const Key* corner = keys + offset_in(padded, strip.at);
  Key least[width];
  for (Key& key : least) key = last_key;
#pragma unroll 4
  for (int run = 0; run < run_count; ++run) {
    const Key* head = corner + offset_in(padded, runs[run].start);
    const Key* tail = head + (runs[run].length - span);
    for (int x = 0; x < width; ++x) least[x] = lower(least[x], lower(head[x * gap], tail[x * gap]));
  }
  const Keys order(rule);
  Key* to = results + strip.packed_offset(padded.counts);
  for (int x = 0; x < strip.count; ++x) {
    to[x * gap] = order.bits_of(is_first ? least[x] : lower(least[x], order.key_of(to[x * gap])));
  }
}
