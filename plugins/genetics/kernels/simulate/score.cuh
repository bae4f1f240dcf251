// Sums an individual's effects on fitness and on the trait, a vector of both its rows at a time.
#pragma once

#include "loci.cuh"
#include "team.cuh"

namespace genetics::simulate {

enum class TraitSum { set_bits, columns, dp4a };
constexpr TraitSum trait_sum = TraitSum::TRAIT_SUM;

template <class Work>
__device__ __forceinline__ void for_each_column(Bits bits, Work work) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    for (uint64_t rest = half == 0 ? bits.low : bits.high; rest != 0; rest &= rest - 1) {
      work(64 * half + __ffsll(rest) - 1);
    }
  }
}

class Score {
 public:
  __device__ Score(const Replicate& replicate, const Population& population)
      : replicate_(replicate), population_(population) {}

  __device__ __forceinline__ void add(Bits first, Bits second, int vector) {
    const Bits one_copy = first ^ second;
    const Bits two_copies = first & second;
#pragma unroll
    for (int kind = 0; kind < counted_classes; ++kind) {
      const Bits members = mask(kind, vector);
      heterozygous_[kind] += (one_copy & members).count();
      homozygous_[kind] += (two_copies & members).count();
    }
    if constexpr (has_lookups) {
      const Locus* loci = population_.loci + vector * vector_columns;
      const Bits members = mask(looked_up_mask, vector);
      for_each_column(one_copy & members, [&](int column) { fitness_ += loci[column].heterozygous; });
      for_each_column(two_copies & members, [&](int column) { fitness_ += loci[column].homozygous; });
    }
    if constexpr (has_trait && trait_sum == TraitSum::set_bits) add_set_bits(one_copy, two_copies, vector);
    if constexpr (has_trait && trait_sum == TraitSum::columns) add_columns(first, second, vector);
    if constexpr (has_trait && trait_sum == TraitSum::dp4a) add_digits(first, second, vector);
  }

  __device__ void add_mutation(const Locus& locus) {
    if constexpr (has_selection) fitness_ += locus.heterozygous;
    if constexpr (has_trait) value_ += locus.effect;
  }

  /// Sums over the team, and returns the log fitness without the trait's part.
  __device__ __forceinline__ int64_t store(int individual) {
    if constexpr (!has_selection) return 0;
#pragma unroll
    for (int kind = 0; kind < counted_classes; ++kind) {
      fitness_ += heterozygous_[kind] * replicate_.selection.heterozygous[kind] +
                  homozygous_[kind] * replicate_.selection.homozygous[kind];
    }
    const int64_t fitness = counted_classes > 0 || has_lookups ? Team::sum(fitness_) : 0;
    const int64_t value = has_trait ? Team::sum(value_) : 0;
    if (Team::rank() == 0) {
      replicate_.fitness(replicate_.generation)[individual] = fitness;
      if constexpr (has_trait) replicate_.part<int64_t>(Part::genetic_values)[individual] = value;
    }
    return fitness;
  }

 private:
  __device__ Bits mask(int index, int vector) const {
    return replicate_.mask(index, population_.vectors)[vector];
  }
  __device__ const int* effects(int vector) const {
    return replicate_.part<int>(Part::effects) + vector * vector_columns;
  }

  __device__ __forceinline__ void add_set_bits(Bits one_copy, Bits two_copies, int vector) {
    const Bits members = mask(trait_mask, vector);
    for_each_column(one_copy & members, [&](int column) { value_ += effects(vector)[column]; });
    for_each_column(two_copies & members, [&](int column) { value_ += 2 * effects(vector)[column]; });
  }

  /// A loop that a CPU's compiler vectorises. The sum of one row's vector fits 32 bits, and so that of two.
  __device__ __forceinline__ void add_columns(Bits first, Bits second, int vector) {
    int sum = 0;
    for (int word = 0; word < vector_words; ++word) {
      const int* effect = effects(vector) + word * sites_per_word;
      const uint32_t one = first.word(word);
      const uint32_t other = second.word(word);
      for (int bit = 0; bit < sites_per_word; ++bit) {
        sum += static_cast<int>((one >> bit & 1) + (other >> bit & 1)) * effect[bit];
      }
    }
    value_ += sum;
  }

  /// Spreads the numbers of copies into bytes, and multiplies four of them by a digit of their effects at
  /// once.
  __device__ __forceinline__ void add_digits(Bits first, Bits second, int vector) {
    const int4* digits = replicate_.part<int4>(Part::digits) + digit_index(vector, 0, 0);
    int sums[effect_digits] = {};
#pragma unroll
    for (int bit = 0; bit < 8; ++bit) {
      const auto copies = [&](int word) {
        const uint32_t pairs =
            (first.word(word) >> bit % 2 & 0x55555555) + (second.word(word) >> bit % 2 & 0x55555555);
        return static_cast<int>(pairs >> bit / 2 * 2 & 0x03030303);
      };
#pragma unroll
      for (int digit = 0; digit < effect_digits; ++digit) {
        const int4 four = digits[digit_index(0, digit, bit)];
        sums[digit] = __dp4a(copies(0), four.x, __dp4a(copies(1), four.y, sums[digit]));
        sums[digit] = __dp4a(copies(2), four.z, __dp4a(copies(3), four.w, sums[digit]));
      }
    }
#pragma unroll
    for (int digit = 0; digit < effect_digits; ++digit) value_ += int64_t{sums[digit]} * (1 << 8 * digit);
  }

  const Replicate& replicate_;
  const Population& population_;
  int heterozygous_[counted_masks] = {};
  int homozygous_[counted_masks] = {};
  int64_t fitness_ = 0;
  int64_t value_ = 0;
};

__device__ __forceinline__ void score_founders(const Replicate& replicate, const Crew& crew) {
  const Population founders = replicate.offspring();
  const Share mine = crew.share(replicate.stage().individuals, Team::threads);
  for (auto individual = static_cast<int>(mine.first); individual < mine.end; individual += mine.step) {
    Score score(replicate, founders);
    for (int vector = Team::rank(); vector < founders.vectors; vector += Team::threads) {
      score.add(founders.row(2 * individual)[vector], founders.row(2 * individual + 1)[vector], vector);
    }
    score.store(individual);
  }
}

}  // namespace genetics::simulate
