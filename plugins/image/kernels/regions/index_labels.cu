// Gives each label of a chunk a row, and finds the level of its moments.
#include <kiln/device/lane_group.cuh>

#include "index.cuh"

using namespace image::measure;
using namespace image::regions;

constexpr int threads = BLOCK;
constexpr int width = 8;
using Warp = kiln::LaneGroup<(threads < 32 ? threads : 32), true>;

// It reads before it changes anything, so that a large region is no hot spot.
__device__ __forceinline__ void enter(Index index, Number label, int level) {
  for (unsigned slot = hash(label, index.bits);; slot = next_slot(slot, index.bits)) {
    Entry& entry = index.entries[slot];
    Number owner = entry.label;
    if (owner != label && *static_cast<volatile unsigned*>(index.count) > 1U << (index.bits - 1)) return;
    if (owner == 0) owner = atomicCAS(&entry.label, Number{0}, label);
    if (owner == 0) entry.row = atomicAdd(index.count, 1);
    if (owner != 0 && owner != label) continue;
    if (level > entry.level) atomicMax(&entry.level, level);
    return;
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK, 2)
    index_labels(const Label* labels, const Element* image, long long count, Index index) {
  Number last_label = 0;
  int last_level = 0;
  const Stretch<width, threads> stretch(count);
  for (long long at = stretch.first; at - threadIdx.x * width < stretch.end; at += stretch.step) {
    const auto group = Group<Label, width>::load(labels + at, stretch.end - at);
    const auto values =
        Group<Element, width>::load(has_image ? image + at : nullptr, has_image ? stretch.end - at : 0);
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const Number label = label_of(group[i]);
      const double value = values[i];
      const int level = is_short_integer<Element> || fabs(value) < INFINITY ? level_of<Element>(value) : 0;
      const bool is_news = label != 0 && (label != last_label || level > last_level);
      if (!Warp::ballot(is_news)) continue;
      if (is_news) enter(index, last_label = label, last_level = level);
      // Lanes that have parted would otherwise go on apart.
      Warp::sync();
    }
  }
}
