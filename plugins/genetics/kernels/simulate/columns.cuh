// The passes over a whole matrix that work by column.
#pragma once

#include "replicate.cuh"

namespace genetics::simulate {

/// Notes the columns that hold a one, and those that hold a zero.
__device__ __forceinline__ void tally(const Replicate& replicate, const Crew& crew) {
  const Population old = replicate.before_renewal();
  crew.for_each_strip(
      2 * replicate.stage().parents, tally_rows, old.vectors, [&](int first_row, int rows, int vector) {
        Bits ones{};
        Bits zeros{};
#pragma unroll 8
        for (int row = 0; row < rows; ++row) {
          const Bits bits = old.row(first_row + row)[vector];
          ones = ones | bits;
          zeros = zeros | ~bits;
        }
        uint64_t* seen = replicate.part<uint64_t>(Part::seen) + vector * vector_words;
        uint64_t news[vector_words];
#pragma unroll
        for (int word = 0; word < vector_words; ++word) {
          news[word] = (uint64_t{zeros.word(word)} << 32 | ones.word(word)) & ~__ldcg(seen + word);
        }
#pragma unroll
        for (int word = 0; word < vector_words; ++word) {
          if (news[word] != 0) atomicOr(seen + word, news[word]);
        }
      });
}

/// Packs the bits of a word that a mask selects, or spreads packed bits out to them. A bit travels as far as
/// there are clear bits of the mask below it, in one stage for each binary digit of that distance.
class BitShuffle {
 public:
  __device__ explicit BitShuffle(uint32_t mask) : mask_(mask) {
    uint32_t gaps = ~mask << 1;
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      uint32_t odd = gaps;  // Where the number of gaps so far is odd.
#pragma unroll
      for (int distance = 1; distance < 32; distance *= 2) odd ^= odd << distance;
      movers_[stage] = odd & mask;
      mask = (mask & ~odd) | movers_[stage] >> (1 << stage);
      gaps &= ~odd;
    }
  }

  __device__ uint32_t pack(uint32_t word) const {
    word &= mask_;
#pragma unroll
    for (int stage = 0; stage < stages; ++stage) {
      word = (word & ~movers_[stage]) | (word & movers_[stage]) >> (1 << stage);
    }
    return word;
  }

  __device__ uint32_t spread(uint32_t word) const {
#pragma unroll
    for (int stage = stages - 1; stage >= 0; --stage) {
      word = (word & ~movers_[stage]) | (word << (1 << stage) & movers_[stage]);
    }
    return word & mask_;
  }

 private:
  static constexpr int stages = 5;
  uint32_t mask_;
  uint32_t movers_[stages];
};

/// Copies the surviving columns to their new places, and leaves those of the coming mutations empty.
__device__ __forceinline__ void move_columns(const Replicate& replicate, const Crew& crew) {
  const Population old = replicate.before_renewal();
  const Population renewed = replicate.parents();
  const Survivors* survivors = replicate.part<Survivors>(Part::survivors);
  crew.for_each_strip(2 * replicate.stage().parents, move_rows, renewed.words(),
                      [&](int first_row, int rows, int word) {
                        const Inheritance inheritance = replicate.part<Inheritance>(Part::inheritance)[word];
                        const uint32_t* from = old.words_of(first_row);
                        uint32_t packed[move_rows] = {};
                        uint32_t wanted = ~0u << inheritance.first_source % sites_per_word;
                        int source = inheritance.first_source / sites_per_word;
                        for (int taken = 0; taken < __popc(inheritance.columns); ++source, wanted = ~0u) {
                          const uint32_t columns = survivors[source].columns & wanted;
                          uint32_t words[move_rows];
#pragma unroll
                          for (int row = 0; row < move_rows; ++row)
                            words[row] = row < rows ? from[row * old.words() + source] : 0;
                          const BitShuffle shuffle(columns);
                          for (int row = 0; row < move_rows; ++row)
                            packed[row] |= shuffle.pack(words[row]) << taken;
                          taken += __popc(columns);
                        }
                        const BitShuffle shuffle(inheritance.columns);
                        for (int row = 0; row < move_rows; ++row) packed[row] = shuffle.spread(packed[row]);
                        uint32_t* to = renewed.words_of(first_row) + word;
#pragma unroll
                        for (int row = 0; row < move_rows; ++row) {
                          if (row < rows) to[row * renewed.words()] = packed[row];
                        }
                      });
}

/// Adds up the copies of each column's allele, four columns to a register.
__device__ __forceinline__ void count_alleles(const Replicate& replicate, const Crew& crew) {
  const Population population = replicate.offspring();
  crew.for_each_strip(2 * replicate.stage().individuals, count_rows, population.words(),
                      [&](int first_row, int rows, int word) {
                        uint32_t bytes[8] = {};
#pragma unroll 8
                        for (int row = 0; row < rows; ++row) {
                          const uint32_t bits = population.words_of(first_row + row)[word];
                          for (int bit = 0; bit < 8; ++bit) bytes[bit] += bits >> bit & 0x01010101;
                        }
                        int* counts = replicate.part<int>(Part::counts) + word * sites_per_word;
#pragma unroll
                        for (int bit = 0; bit < 8; ++bit) {
                          for (int column = bit; bytes[bit] != 0; bytes[bit] >>= 8, column += 8) {
                            atomicAdd(counts + column, static_cast<int>(bytes[bit] & 0xff));
                          }
                        }
                      });
}

}  // namespace genetics::simulate
