// Marks the elements on one side of a threshold, and counts them and those that are not NaN.
#include <kiln/device/lane_group.cuh>

#include "elements.cuh"

using namespace image::measure;

using Element = IMAGE_T;
constexpr int threads = BLOCK;
constexpr int width = group_width<Element>;
using Warp = kiln::LaneGroup < threads<32 ? threads : 32, true>;

/// Of every `period` elements, those from `first` to `end` are in no other slab.
struct Owned {
  long long period;
  long long first;
  long long end;

  __device__ unsigned marks(long long at) const {
    if (end - first == period) return ~0U;
    long long phase = at < period ? at : at % period;
    if (phase >= first && phase + width <= end) return ~0U;
    unsigned bits = 0;
    for (int i = 0; i < width; ++i, phase = phase + 1 < period ? phase + 1 : 0)
      bits |= static_cast<unsigned>(phase >= first && phase < end) << i;
    return bits;
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK)
    divide(const Element* image, bool* mask, long long count, double threshold, bool below, Owned owned,
           unsigned long long* totals) {
  unsigned long long marked_count = 0;
  unsigned long long known_count = 0;
  const auto limit = static_cast<Real<Element>>(threshold);
  const Stretch<width, threads> stretch(count);
  for (long long at = stretch.first; at < stretch.end; at += stretch.step) {
    const auto group = Group<Element, width>::load(image + at, stretch.end - at);
    Group<bool, width> marked;
    unsigned known = 0;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const auto value = static_cast<Real<Element>>(group[i]);
      marked.values[i] = below ? value <= limit : value > limit;
      known |= static_cast<unsigned>(value == value) << i;
    }
    marked.store(mask + at, stretch.end - at);
    const unsigned counted = stretch.chosen(static_cast<bool*>(nullptr), at) & owned.marks(at);
    marked_count += __popc(marked.marks() & counted);
    known_count += __popc(known & counted);
  }
  marked_count = Warp::sum(marked_count);
  known_count = Warp::sum(known_count);
  if (Warp::lane() > 0) return;
  atomicAdd(&totals[0], marked_count);
  atomicAdd(&totals[1], known_count);
}
