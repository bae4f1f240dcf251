// Packs rows into words, and finds their runs.
#include "../measure/elements.cuh"
#include "forest.cuh"

using namespace image::label;

constexpr bool by_value = BY_VALUE;

extern "C" __global__ void __launch_bounds__(BLOCK) pack(const IMAGE_T* image, Chunk chunk) {
  const unsigned word = thread_in_grid();
  if (word >= chunk.all_words) return;
  const int x = word % chunk.row_words * word_bits;
  const IMAGE_T* first = image + (word / chunk.row_words * chunk.columns + x);
  const auto elements = image::measure::Group<IMAGE_T, word_bits>::load(first, chunk.columns - x);
  const unsigned set = elements.marks();
  unsigned continued = set << 1;
  if constexpr (by_value) {
    continued = 0;
#pragma unroll
    for (int i = 1; i < word_bits; ++i)
      continued |= static_cast<unsigned>(elements[i] == elements[i - 1]) << i;
  }
  chunk.words[word] = {set, set & ~continued};
}
