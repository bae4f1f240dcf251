// Any rank of any footprint, by bisection. Each round also finds the keys next to its pivot, so that the
// bounds close in on the window's own keys, and the rounds depend on their number more than on their width.
#include "strip.cuh"

using namespace image::ranks;

extern "C" __global__ void __launch_bounds__(BLOCK)
    search_rank(const Key* __restrict__ keys, Key* __restrict__ results, Padded padded,
                const Run* __restrict__ runs, int run_count, Rule rule, int rank) {
  const Strip strip(padded.counts);
  if (strip.count == 0) return;
  const Key* corner = keys + offset_in(padded, strip.at);
  Key least[width], most[width];
  for (int x = 0; x < width; ++x) least[x] = 0, most[x] = last_key;

  for (bool is_open = true; is_open;) {
    // Distances upwards from just past the pivot wrap around, so the largest is that of the key next below.
    Key pivot[width], nearest[width], farthest[width];
    int below[width];
    for (int x = 0; x < width; ++x) {
      pivot[x] = least[x] + (most[x] - least[x]) / 2;
      nearest[x] = last_key, farthest[x] = 0, below[x] = 0;
    }
    for (const Run* run = runs; run < runs + run_count; ++run) {
      const Key* row = corner + offset_in(padded, run->start);
      const int length = run->length;
#pragma unroll 4
      for (int step = 0; step < length; ++step) {
        for (int x = 0; x < width; ++x) {
          const Key key = row[step + x * gap];
          const Key distance = key + ~pivot[x];
          nearest[x] = lower(nearest[x], distance);
          farthest[x] = higher(farthest[x], distance);
          below[x] += key <= pivot[x];
        }
      }
    }
    is_open = false;
    for (int x = 0; x < strip.count; ++x) {
      const Key next = (below[x] > rank ? farthest[x] : nearest[x]) - ~pivot[x];
      if (below[x] >= rank) most[x] = next;
      if (below[x] <= rank + 1) least[x] = next;
      is_open |= least[x] != most[x];
    }
  }
  Key* to = results + strip.packed_offset(padded.counts);
  for (int x = 0; x < strip.count; ++x) to[x * gap] = Keys(rule).bits_of(least[x]);
}
