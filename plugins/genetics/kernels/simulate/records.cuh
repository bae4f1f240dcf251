// What the host and the simulator's kernels agree on. Both include this file.
#pragma once

#include "../site.cuh"

namespace genetics::simulate {

/// Rows are moved in vectors of 16 bytes.
constexpr int vector_columns = 128;
/// Sums that decide who reproduces are made in fixed point, so that their order does not matter. These are
/// the units in a log fitness of 1, and in a Morgan.
constexpr double fitness_scale = 0x1p36;
constexpr double morgan_scale = 0x1p44;
/// The log fitness that stands for a fitness of zero, and the one below which a double holds only zero.
constexpr double lethal = -4096;
constexpr double least_viable = -745;
/// Effects on the trait are whole multiples of `Selection::effect_unit` that fit three signed bytes.
constexpr int effect_digits = 3;
constexpr int digit_tile = 32;  ///< Vectors whose digits lie together.
constexpr int largest_effect = 0x7f7f7f;
constexpr int longest_round = 64;

/// Each column with an effect is set in some of these masks. Classes that have one `s` are counted, if they
/// are among the first few; other effects on fitness are looked up.
constexpr int counted_masks = 4;
constexpr int looked_up_mask = counted_masks;
constexpr int trait_mask = counted_masks + 1;
constexpr int mask_count = counted_masks + 2;
constexpr int no_mask = -1;

/// What a column stands for. Columns are sorted by coordinate, and then by age.
struct Locus {
  long long coordinate;    ///< In bases from 0, along all chromosomes laid end to end.
  long long heterozygous;  ///< Log fitness.
  long long homozygous;
  int effect;   ///< Of one copy on the trait.
  int mask;     ///< For its effect on fitness.
  int founder;  ///< Its column in the founders' haplotypes; -1 for a mutation.
};

struct MutationClass {
  double cumulative_fraction;
  double s;
  double gamma_shape;  ///< 0 if all have the same `s`.
  double h;
  double effect_sd;
  int mask;
};

/// The genetic map is linear from one knot to the next.
struct Knot {
  long long coordinate;
  long long genetic;
  double slope;
};

struct Chromosome {
  long long coordinate;  ///< Of its first base,
  long long position;    ///< and that base's number.
};

struct Genome {
  const Chromosome* chromosomes;
  const Knot* knots;
  const MutationClass* classes;
  long long length;
  long long genetic_length;
  double mutations_per_gamete;
  int chromosome_count;
  int knot_count;
  int class_count;
};

enum class Scheme : int { none, gaussian, quadratic, truncation };

struct Selection {
  long long heterozygous[counted_masks];
  long long homozygous[counted_masks];
  double effect_unit;
  double environmental_variance;
  double heritability;  ///< If not 0, it sets the environmental variance from the founders' genetic variance.
  double optimum;
  double width;
  double kept_fraction;
  Scheme scheme;
};

/// A deme of the generation before, from which a cohort takes parents.
struct Source {
  unsigned long long cumulative_share;  ///< Of 2^32, as the chances below.
  int cohort;
  int first;
  int size;
};

/// The individuals of one deme in one generation.
struct Cohort {
  unsigned long long cloning;
  unsigned long long cloning_or_selfing;
  int first;
  int size;
  int first_source;
  int sources;
};

/// A run of generations that have the same cohorts and sources.
struct Stage {
  int first_generation;
  int parents;
  int individuals;
  int first_cohort;
  int cohorts;
};

/// A row of the summary and of the series.
struct Statistics {
  double replicate;
  double generation;
  double individuals;
  double segregating_sites;
  double pi;
  double mean_fitness;
  double singletons;
  double fixations;
  double neutral_segregating_sites;
  double neutral_pi;
  double neutral_fixations;
  double genetic_mean;
  double genetic_variance;
  double phenotypic_mean;
  double phenotypic_variance;
};

struct Timeline {
  const Stage* stages;
  const Cohort* cohorts;
  const Source* sources;
  Statistics* summary;  ///< From `first_replicate` on.
  Statistics* series;   ///< (replicate, record).
  unsigned long long seed;
  int first_replicate;
  int stage_count;
  int most_cohorts;
  int most_individuals;
  int generations;
  int round;         ///< Generations from one renewal of the columns to the next; 0 without mutation.
  int record_every;  ///< 0 for no series.
  int records;
};

struct FounderSite {
  long long coordinate;
  double effect;  ///< From a table, or 0.
  int column;
  int run;  ///< This many sites from here on have consecutive columns.
};

/// The haplotypes that enter and leave the simulation, as the ports hold them.
struct Ports {
  const unsigned* founder_bits;
  const Site* founder_table;
  const FounderSite* founder_sites;  ///< Sorted.
  const MutationClass* founder_classes;
  const int* sampled;     ///< Individuals of the last generation.
  unsigned* sample_bits;  ///< Null, as the table, if no step uses it.
  Site* sample_table;
  int founder_words;
  int founder_class_count;
  int sample_size;  ///< 0 unless the batch begins with the replicate that is sampled.
  int sample_words;
};

/// A replicate's counters.
struct Progress {
  long long fixations;
  long long neutral_fixations;
  long long trait_offset;  ///< What the columns that were fixed and dropped add to every genetic value.
  double founder_mean;
  double environmental_sd;
  int next_generation;  ///< Kept by the kernel that runs whole replicates.
  int extinct_at;       ///< The first generation that found no viable parent, or 0.
  int slow_at;          ///< The first in which a parent took thousands of tries to draw, or 0.
  int columns[2];       ///< Of each table of loci. More than the capacity asks the host for room.
  int most_columns;     ///< That any renewal has asked for.
  int births_before[longest_round + 1];
  int gametes[longest_round];
};

/// A mutation of the coming round.
struct Birth {
  Locus locus;
  int gamete;  ///< Its index in `Part::carried`.
  int next_in_bin;
};

/// The columns of a word that still segregate, and their number in earlier words.
struct Survivors {
  unsigned columns;
  int before;
};

/// The columns of a renewed word that come from the old matrix, and the old column of the first.
struct Inheritance {
  unsigned columns;
  int first_source;
};

/// The arrays of a replicate, besides its matrices. Between rounds only those up to `odd_loci` matter.
enum class Part : int {
  best_fitness,  ///< (generation % 3, cohort).
  fitness,       ///< (generation % 2, individual).
  pool,          ///< Each cohort's individuals that truncation has kept.
  even_loci,
  odd_loci,
  genetic_values,
  phenotypes,
  carried,       ///< (generation of the round, row): 1 + the column of a mutation that it will get, or 0.
  next_carried,  ///< For such a column, the next of the same gamete.
  seen,          ///< (word, 2): the columns in which some row has a one, and a zero.
  survivors,
  births,
  bin_heads,
  bin_starts,
  inheritance,
  genetic,     ///< Each column's place on the genetic map.
  guide,       ///< The first column of each of some equal stretches of the map.
  boundaries,  ///< The first column of each chromosome but the first.
  masks,
  effects,
  digits,  ///< The effects again, in the order that `__dp4a` needs.
  counts,
  end
};
constexpr int part_alignment = 128;

/// The memory of a batch of replicates.
struct Arena {
  Progress* progress;
  char* parts;
  char* even_matrices;
  char* odd_matrices;
  int capacity;  ///< In columns.
  unsigned
      offsets[static_cast<int>(Part::end) + 1];  ///< In units of `part_alignment`; the last is the stride.
};

}  // namespace genetics::simulate
