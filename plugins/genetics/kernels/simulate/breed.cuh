// One generation: each team draws an offspring's parents, makes both its gametes and scores them on the way.
#pragma once

#include "crossover.cuh"
#include "score.cuh"

namespace genetics::simulate {

enum class Masking { fused, stored };
constexpr bool stores_masks = Masking::MASK == Masking::stored;
constexpr int run_vectors = RUN_VECTORS;

template <bool is_sorted>
struct MaskFor {
  using Type = ColumnMask;
};
template <>
struct MaskFor<true> {
  using Type = SortedMask;
};
using DrawnMask = MaskFor<search == Search::sorted || search == Search::runs>::Type;

/// Loads only the strands of which the mask takes something.
__device__ __forceinline__ Bits recombine(const Population& parents, int row, int vector, Bits mask) {
  const Bits own = (~mask).any() ? parents.row(row)[vector] : Bits{};
  const Bits other = mask.any() ? parents.row(row ^ 1)[vector] : Bits{};
  return (own & ~mask) | (other & mask);
}

template <class Mask>
class Offspring {
 public:
  __device__ __forceinline__ Offspring(const Replicate& replicate, const Population& offspring,
                                       const Mating& mating, int individual)
      : Offspring(replicate, offspring, mating, individual,
                  replicate.draw(Draw::crossovers, individual, Team::lane())) {}

  __device__ __forceinline__ void store_masks() {
    for (int step = Team::rank() - Team::lane(); step < vectors_; step += Team::threads) {
      const int vector = step + Team::lane();
      const Bits first = first_.at(vector, step + Team::lanes);
      const Bits second = second_.at(vector, step + Team::lanes);
      if (vector < vectors_) store(first, second, vector);
    }
  }

  __device__ __forceinline__ void inherit(const Population& parents, const Strands& strands, Score& score) {
    for (int step = Team::rank() - Team::lane(); step < vectors_; step += Team::threads) {
      if constexpr (search == Search::runs && !stores_masks) {
        step = copy_run(parents, strands, score, step);
        if (step >= vectors_) break;
      }
      const int vector = step + Team::lane();
      const Bits first_mask = first_.at(vector, step + Team::lanes);
      const Bits second_mask = second_.at(vector, step + Team::lanes);
      if (vector >= vectors_) continue;
      const Bits first = recombine(parents, strands.rows[0], vector, first_mask);
      const Bits second = recombine(parents, strands.rows[1], vector, second_mask);
      store(first, second, vector);
      score.add(first, second, vector);
    }
  }

 private:
  __device__ __forceinline__ Offspring(const Replicate& replicate, const Population& offspring,
                                       const Mating& mating, int individual, uint4 first_gaps)
      : first_({replicate, individual, 0}, offspring, mating, first_gaps),
        second_({replicate, individual, 1}, offspring, mating, first_gaps),
        rows_(offspring.row(2 * individual)),
        vectors_(offspring.vectors) {}

  __device__ void store(Bits first, Bits second, int vector) const {
    rows_[vector] = first;
    rows_[vectors_ + vector] = second;
  }

  /// Plain copies, for as long as neither gamete changes strand. Returns the step at which they end.
  __device__ __forceinline__ int copy_run(const Population& parents, const Strands& strands, Score& score,
                                          int step) const {
    const int end = min(min(first_.next_change(), second_.next_change()) / vector_columns, vectors_);
    const Bits* first_row = parents.row(strands.rows[0] ^ first_.strand());
    const Bits* second_row = parents.row(strands.rows[1] ^ second_.strand());
#pragma unroll 1
    for (; step + (run_vectors - 1) * Team::threads + Team::lanes <= end;
         step += run_vectors * Team::threads) {
      Bits first[run_vectors];
      Bits second[run_vectors];
#pragma unroll
      for (int i = 0; i < run_vectors; ++i) {
        first[i] = first_row[step + i * Team::threads + Team::lane()];
        second[i] = second_row[step + i * Team::threads + Team::lane()];
      }
#pragma unroll
      for (int i = 0; i < run_vectors; ++i) {
        store(first[i], second[i], step + i * Team::threads + Team::lane());
        score.add(first[i], second[i], step + i * Team::threads + Team::lane());
      }
    }
    return step;
  }

  Mask first_;
  Mask second_;
  Bits* rows_;
  int vectors_;
};

/// The lists of the mutations that this generation's gametes get, or null.
__device__ inline int2* carried_mutations(const Replicate& replicate) {
  const Timeline& timeline = replicate.timeline;
  if (timeline.round == 0) return nullptr;
  const int step = replicate.generation - 1 - (replicate.renewals - 1) * timeline.round;
  return replicate.part<int2>(Part::carried) + step * timeline.most_individuals;
}

/// The thread that wrote a vector sets its new bits, so no two threads meet in a word; the atomic only spares
/// it a load. The two lists are followed side by side, so that their loads overlap.
__device__ __forceinline__ void add_mutations(const Replicate& replicate, const Population& offspring,
                                              int individual, int2 heads, Score& score) {
  for (int links[2] = {heads.x, heads.y}; (links[0] | links[1]) != 0;) {
    Locus loci[2] = {};
#pragma unroll
    for (int gamete = 0; gamete < 2; ++gamete) {
      if (links[gamete] == 0) continue;
      const unsigned column = links[gamete] - 1;
      links[gamete] = replicate.part<int>(Part::next_carried)[column];
      if (column / vector_columns % Team::threads != Team::rank()) continue;
      loci[gamete] = offspring.loci[column];
      atomicOr(reinterpret_cast<uint64_t*>(offspring.row(2 * individual + gamete)) + column / 64,
               1ull << column % 64);
    }
    score.add_mutation(loci[0]);
    score.add_mutation(loci[1]);
  }
}

__device__ __forceinline__ void draw_masks(const Replicate& replicate, const Crew& crew) {
  const Population offspring = replicate.offspring();
  Share mine = crew.share(replicate.stage().individuals, Team::threads);
  for (int index = 0; index < replicate.stage().cohorts; ++index) {
    const Cohort& cohort = replicate.cohort(index);
    for_each_member(mine, cohort, [&](int individual) {
      Offspring<DrawnMask>(replicate, offspring, Mating(replicate, cohort, individual), individual)
          .store_masks();
    });
  }
}

template <class Mask>
__device__ __forceinline__ void breed_with(const Replicate& replicate, const Crew& crew) {
  const Population parents = replicate.parents();
  const Population offspring = replicate.offspring();
  const int2* carried = carried_mutations(replicate);
  crew.for_each(replicate.timeline.most_cohorts, [&](int64_t cohort) {
    replicate.best_fitness(replicate.generation + 1)[cohort] = LLONG_MIN;
  });

  Share mine = crew.share(replicate.stage().individuals, Team::threads);
  for (int index = 0; index < replicate.stage().cohorts; ++index) {
    const Cohort& cohort = replicate.cohort(index);
    int64_t best = LLONG_MIN;
    for_each_member(mine, cohort, [&](int individual) {
      const int2 mutations = carried != nullptr ? carried[individual] : make_int2(0, 0);
      const Mating mating(replicate, cohort, individual);
      const Strands strands = draw_parents(replicate, mating, individual);
      Score score(replicate, offspring);
      Offspring<Mask>(replicate, offspring, mating, individual).inherit(parents, strands, score);
      add_mutations(replicate, offspring, individual, mutations, score);
      best = max(best, score.store(individual));
    });
    if constexpr (has_selection && !has_trait)
      raise_best(replicate.best_fitness(replicate.generation) + index, best);
  }
}

/// The phases in which teams work on individuals.
__device__ __forceinline__ void run_team_phase(Phase phase, const Replicate& replicate, const Crew& crew) {
  if (phase == Phase::score && has_selection) score_founders(replicate, crew);
  if constexpr (stores_masks) {
    if (phase == Phase::mask) draw_masks(replicate, crew);
    if (phase == Phase::breed) breed_with<StoredMask>(replicate, crew);
  } else if (phase == Phase::breed) {
    breed_with<DrawnMask>(replicate, crew);
  }
}

}  // namespace genetics::simulate
