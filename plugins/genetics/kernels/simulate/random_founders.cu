// Deals each column's copies to random rows, independently of all other columns.
#include <kiln/device/random.cuh>

#include "../site.cuh"

using genetics::sites_per_word;

/// A thread takes one word down all rows. A row gets a copy with the chance copies left / rows left.
extern "C" __global__ void __launch_bounds__(BLOCK)
    random_founders(const int* copies, uint32_t* haplotypes, int rows, int words, uint64_t seed) {
  constexpr uint32_t purpose = 0x200;
  const int word = blockIdx.x * BLOCK + threadIdx.x;
  if (word >= words) return;
  uint32_t left[sites_per_word];
  for (int bit = 0; bit < sites_per_word; ++bit) left[bit] = copies[word * sites_per_word + bit];
  for (int row = 0; row < rows; ++row) {
    const kiln::Random random(seed, purpose, word, row);
    uint32_t bits = 0;
#pragma unroll
    for (int bit = 0; bit < sites_per_word; bit += 4) {
      const uint4 block = random.block(bit / 4);
      const uint32_t draws[4] = {block.x, block.y, block.z, block.w};
      for (int i = 0; i < 4; ++i) {
        const uint32_t gets_copy = __umulhi(draws[i], rows - row) < left[bit + i];
        left[bit + i] -= gets_copy;
        bits |= gets_copy << (bit + i);
      }
    }
    haplotypes[static_cast<int64_t>(row) * words + word] = bits;
  }
}
