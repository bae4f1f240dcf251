// Makes loci, and the tables from which meiosis and scoring read them.
#pragma once

#include "replicate.cuh"

namespace genetics::simulate {

__device__ inline int64_t log_fitness_of(double gain) {
  return to_fixed_point(kiln::portable::log(fmax(1 + gain, 0.0)));
}

__device__ inline bool is_neutral(const Locus& locus) {
  return (locus.heterozygous | locus.homozygous | locus.effect) == 0;
}

/// Draws a class, and that class's effects.
__device__ __forceinline__ Locus draw_locus(const Selection& selection, const MutationClass* classes,
                                            int count, kiln::Random& random, int64_t coordinate,
                                            double effect) {
  Locus locus{coordinate, 0, 0, 0, no_mask, -1};
  if constexpr (!has_selection) return locus;
  const double pick = random.uniform();
  const MutationClass& kind =
      classes[partition_point(0, count - 1, [&](int i) { return classes[i].cumulative_fraction <= pick; })];
  locus.mask = kind.mask;
#pragma unroll
  for (int mask = 0; mask < counted_classes; ++mask) {
    if (kind.mask != mask) continue;
    locus.heterozygous = selection.heterozygous[mask];
    locus.homozygous = selection.homozygous[mask];
  }
  if (has_lookups && kind.mask == looked_up_mask) {
    const double s =
        kind.gamma_shape > 0 ? __dmul_rn(random.gamma(kind.gamma_shape), kind.s / kind.gamma_shape) : kind.s;
    locus.heterozygous = log_fitness_of(__dmul_rn(kind.h, s));
    locus.homozygous = log_fitness_of(s);
  }
  if constexpr (has_trait) {
    if (kind.effect_sd > 0) effect = fma(kind.effect_sd, random.normal(), effect);
    const double limit = largest_effect;
    locus.effect = static_cast<int>(rint(fmin(fmax(effect / selection.effect_unit, -limit), limit)));
  }
  return locus;
}

__device__ inline int64_t genetic_place(const Genome& genome, int64_t coordinate) {
  const Knot* knots = genome.knots;
  const int next =
      partition_point(1, genome.knot_count - 1, [&](int i) { return knots[i].coordinate <= coordinate; });
  const Knot& knot = knots[next - 1];
  const double along = __dmul_rn(knot.slope, static_cast<double>(coordinate - knot.coordinate));
  return min(knot.genetic + static_cast<int64_t>(along), knots[next].genetic);
}

/// The vector of `Part::digits` whose words have this digit of the effects of a word's columns `bit`, `bit` +
/// 8,
/// + 16 and + 24. Within a tile, neighbouring lanes load neighbouring vectors, at offsets that are constants.
__device__ inline int64_t digit_index(unsigned vector, int digit, int bit) {
  return int64_t{vector / digit_tile} * (effect_digits * 8 * digit_tile) + vector % digit_tile +
         (digit * 8 + bit) * digit_tile;
}

/// Writes a column's locus and its entries in the tables. The masks begin clear.
__device__ __forceinline__ void enter_locus(const Replicate& replicate, const Population& population,
                                            int column, const Locus& locus) {
  population.loci[column] = locus;
  replicate.part<int64_t>(Part::genetic)[column] = genetic_place(replicate.genome, locus.coordinate);
  const int word = column / sites_per_word;
  const int bit = column % sites_per_word;
  const auto mark = [&](int mask) {
    atomicOr(reinterpret_cast<uint32_t*>(replicate.mask(mask, population.vectors)) + word, 1u << bit);
  };
  if (locus.mask != no_mask) mark(locus.mask);
  if constexpr (has_trait) {
    if (locus.effect != 0) mark(trait_mask);
    replicate.part<int>(Part::effects)[column] = locus.effect;
    int rest = locus.effect;
    for (int digit = 0; digit < effect_digits; ++digit) {
      const auto value = static_cast<int8_t>(rest);
      const int64_t vector = digit_index(column / vector_columns, digit, bit % 8);
      replicate.part<int8_t>(Part::digits)[16 * vector + 4 * (word % vector_words) + bit / 8] = value;
      rest = (rest - value) >> 8;
    }
  }
}

/// Finds the column that follows a place on the genetic map.
class Guide {
 public:
  __device__ Guide(const Replicate& replicate, int columns)
      : genetic_(replicate.part<int64_t>(Part::genetic)),
        starts_(replicate.part<int>(Part::guide)),
        shift_(shift_below(replicate.genome.genetic_length, columns)) {}

  __device__ void build(const Crew& crew, int columns, int64_t genetic_length) const {
    crew.for_each((genetic_length >> shift_) + 2, [&](int64_t stretch) {
      starts_[stretch] = partition_point(0, columns, [&](int i) { return genetic_[i] < stretch << shift_; });
    });
  }

  __device__ int column_after(int64_t place) const {
    const int* start = starts_ + (place >> shift_);
    return partition_point(start[0], start[1], [&](int i) { return genetic_[i] <= place; });
  }

 private:
  const int64_t* genetic_;
  int* starts_;
  int shift_;
};

__device__ __forceinline__ void index_loci(const Replicate& replicate, const Crew& crew) {
  const Population population = replicate.parents();
  const Genome& genome = replicate.genome;
  Guide(replicate, population.columns).build(crew, population.columns, genome.genetic_length);
  crew.for_each(genome.chromosome_count - 1, [&](int64_t boundary) {
    const int64_t start = genome.chromosomes[boundary + 1].coordinate;
    replicate.part<int>(Part::boundaries)[boundary] =
        partition_point(0, population.columns, [&](int i) { return population.loci[i].coordinate < start; });
  });
}

}  // namespace genetics::simulate
