// One replicate in one generation: where its arrays are, and its random streams.
#pragma once

#include <kiln/device/random.cuh>

#include "crew.cuh"
#include "phases.cuh"

namespace genetics::simulate {

constexpr int counted_classes = COUNTED_CLASSES;
constexpr bool has_lookups = LOOKUPS;
constexpr bool has_trait = TRAIT;
constexpr bool has_selection = counted_classes > 0 || has_lookups || has_trait;

/// A vector of columns.
struct alignas(16) Bits {
  uint64_t low;
  uint64_t high;

  __device__ Bits operator~() const { return {~low, ~high}; }
  __device__ Bits operator&(Bits other) const { return {low & other.low, high & other.high}; }
  __device__ Bits operator|(Bits other) const { return {low | other.low, high | other.high}; }
  __device__ Bits operator^(Bits other) const { return {low ^ other.low, high ^ other.high}; }
  __device__ bool any() const { return (low | high) != 0; }
  __device__ int count() const { return __popcll(low) + __popcll(high); }
  __device__ uint32_t word(int index) const {
    return static_cast<uint32_t>((index < 2 ? low : high) >> index % 2 * 32);
  }
};
constexpr int vector_words = vector_columns / sites_per_word;

enum class Purpose : uint32_t { offspring = 0x100, mutation_count, mutation, founder_site, environment };
/// These take turns in an offspring's stream. With one key for all, its rounds stay in registers.
enum class Draw : uint32_t { parents, mating, crossovers, end };

__device__ inline int64_t to_fixed_point(double log_fitness) {
  return llrint(__dmul_rn(fmax(log_fitness, lethal), fitness_scale));
}

__device__ inline double from_fixed_point(int64_t log_fitness) {
  return static_cast<double>(log_fitness) * (1 / fitness_scale);
}

/// A matrix with its table of loci.
struct Population {
  Bits* matrix;
  Locus* loci;
  int columns;
  int vectors;

  __device__ int words() const { return vectors * vector_words; }
  __device__ Bits* row(int index) const { return matrix + static_cast<int64_t>(index) * vectors; }
  __device__ uint32_t* words_of(int index) const { return reinterpret_cast<uint32_t*>(row(index)); }
};

struct Replicate {
  const Genome& genome;
  const Selection& selection;
  const Timeline& timeline;
  const Ports& ports;
  const Arena& arena;
  int slot;  ///< In the batch.
  int generation;
  int stage_index;
  int renewals;  ///< As `renewals_through` gives them.

  template <class Type>
  __device__ Type* part(Part which) const {
    const int64_t stride = arena.offsets[static_cast<int>(Part::end)];
    return reinterpret_cast<Type*>(arena.parts +
                                   (slot * stride + arena.offsets[static_cast<int>(which)]) * part_alignment);
  }
  __device__ Progress& progress() const { return arena.progress[slot]; }
  __device__ const Stage& stage() const { return timeline.stages[stage_index]; }
  __device__ const Cohort& cohort(int index) const { return timeline.cohorts[stage().first_cohort + index]; }

  /// Each generation and each renewal writes the other matrix, and each renewal the other table.
  __device__ Population before_renewal() const { return population(generation + renewals, renewals - 1); }
  __device__ Population parents() const { return population(generation + renewals - 1, renewals); }
  __device__ Population offspring() const { return population(generation + renewals, renewals); }

  __device__ int64_t* fitness(int of_generation) const {
    return part<int64_t>(Part::fitness) + int64_t{of_generation & 1} * timeline.most_individuals;
  }
  /// One generation's are read while the next one's are raised and those after that are cleared.
  __device__ int64_t* best_fitness(int of_generation) const {
    return part<int64_t>(Part::best_fitness) + of_generation % 3 * timeline.most_cohorts;
  }
  __device__ Bits* mask(int index, int vectors) const { return part<Bits>(Part::masks) + index * vectors; }

  __device__ kiln::Random random(Purpose purpose, int of_generation, int item) const {
    return {timeline.seed, static_cast<uint32_t>(purpose), identity(item),
            static_cast<uint32_t>(of_generation)};
  }
  __device__ uint4 draw(Draw what, int individual, uint32_t index) const {
    return random(Purpose::offspring, generation, individual)
        .block(index * static_cast<uint32_t>(Draw::end) + static_cast<uint32_t>(what));
  }

 private:
  __device__ uint64_t identity(int item) const {
    return static_cast<uint64_t>(timeline.first_replicate + slot) << 32 | static_cast<uint32_t>(item);
  }

  __device__ Population population(int matrix, int table) const {
    const int64_t stride = int64_t{2} * timeline.most_individuals * (arena.capacity / vector_columns);
    const int columns = progress().columns[table & 1];
    return {reinterpret_cast<Bits*>(matrix & 1 ? arena.odd_matrices : arena.even_matrices) + slot * stride,
            table & 1 ? part<Locus>(Part::odd_loci) : part<Locus>(Part::even_loci), columns,
            vectors_for(columns)};
  }
};

}  // namespace genetics::simulate
