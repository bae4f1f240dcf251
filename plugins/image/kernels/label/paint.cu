// Gives every element the label of its run.
#include "../measure/elements.cuh"
#include "forest.cuh"

using namespace image::label;

constexpr int block = BLOCK;
constexpr int width = WIDTH;
constexpr int groups = PPT;
constexpr int word_groups = word_bits / width;

extern "C" __global__ void __launch_bounds__(BLOCK) paint(Chunk chunk, int* labels) {
  const unsigned first = blockIdx.x * block * groups + threadIdx.x;
  const unsigned new_words = chunk.all_words - chunk.known_words;
  // All loads come before the first store, so that they are in flight together.
  image::measure::Group<int, width> painted[groups];
#pragma unroll
  for (int k = 0; k < groups; ++k) {
    const unsigned group = first + k * block;
    const unsigned index = chunk.known_words + min(group / word_groups, new_words - 1);
    const Word word = chunk.words[index];
#pragma unroll
    for (int i = 0; i < width; ++i) {
      const int bit = group % word_groups * width + i;
      painted[k].values[i] =
          (word.set >> bit & 1) != 0 ? *forest_of(chunk).slot(index, rank_at(word, bit)) : 0;
    }
  }
#pragma unroll
  for (int k = 0; k < groups; ++k) {
    const unsigned group = first + k * block;
    const unsigned word = group / word_groups;
    const int x = word % chunk.row_words * word_bits + group % word_groups * width;
    if (word < new_words)
      painted[k].store(labels + (word / chunk.row_words * chunk.columns + x), chunk.columns - x);
  }
}
