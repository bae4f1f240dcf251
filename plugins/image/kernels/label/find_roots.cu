// Points every run at its root, and counts the roots of new components. A group of lanes takes a section.
#include <kiln/device/lane_group.cuh>

#include "forest.cuh"

using namespace image::label;

constexpr int lanes = LANES;
using Group = kiln::LaneGroup<lanes, true>;

extern "C" __global__ void __launch_bounds__(BLOCK) find_roots(Chunk chunk) {
  const auto section = static_cast<unsigned>(Group::index());
  if (section * section_size >= chunk.all_words) return;
  const auto forest = forest_of(chunk);
  unsigned total = 0;
  for (int i = Group::lane(); i < section_size; i += lanes) {
    const unsigned word = section * section_size + i;
    const int runs = word < chunk.all_words ? __popc(chunk.words[word].starts) : 0;
    unsigned ranks = 0;
    for (int rank = 0; rank < runs; ++rank) {
      const unsigned node = word * word_bits + rank;
      const unsigned root = forest.root(node);
      *forest.slot(node) = root;
      ranks |= static_cast<unsigned>(root == node && word >= chunk.known_words) << rank;
    }
    const unsigned through = Group::running_sum(__popc(ranks));
    if (ranks != 0) chunk.roots[word] = {ranks, total + through - __popc(ranks)};
    total += Group::from_last_lane(through);
  }
  if (Group::lane() > 0) return;
  chunk.sections[section] = total;
  if (total > 0) atomicAdd(&chunk.chapters[section / section_size], total);
}
