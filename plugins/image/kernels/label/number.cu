// Replaces each run's root by its label. A component that reaches into the known plane takes a label from
// there, and its other labels in that plane are listed as merges.
#include "forest.cuh"

using namespace image::label;

__device__ __forceinline__ int label_of(const Chunk& chunk, unsigned root, const int* known_labels,
                                        unsigned used) {
  const unsigned word = root / word_bits;
  const int rank = root % word_bits;
  if (word < chunk.known_words) return known_labels[first_element(chunk, word, rank)];
  const Roots roots = chunk.roots[word];
  return used + chunk.sections[word / section_size] + roots.before + __popc(roots.ranks << (31 - rank));
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    number(Chunk chunk, const int* known_labels, long long used, Merge* merges, unsigned* merge_count) {
  const unsigned word = thread_in_grid();
  if (word >= chunk.all_words) return;
  const int runs = __popc(chunk.words[word].starts);
  for (int rank = 0; rank < runs; ++rank) {
    unsigned* slot = forest_of(chunk).slot(word, rank);
    const int label = label_of(chunk, *slot, known_labels, used);
    *slot = label;
    if (word >= chunk.known_words) continue;
    const int own = known_labels[first_element(chunk, word, rank)];
    if (own != label) merges[atomicAdd(merge_count, 1)] = {own, label};
  }
}
