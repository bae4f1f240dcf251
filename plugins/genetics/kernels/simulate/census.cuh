// A generation's row of statistics, from the counts of its alleles.
#pragma once

#include "loci.cuh"
#include "selection.cuh"

namespace genetics::simulate {

struct SiteTotals {
  int64_t segregating = 0;
  int64_t fixed = 0;
  // The pairs of haplotypes that differ, as a quotient and a remainder, which cannot overflow.
  int64_t pairs_high = 0;
  int64_t pairs_low = 0;

  __device__ void add(int64_t copies, int64_t rows) {
    segregating += copies > 0 && copies < rows;
    fixed += copies == rows;
    pairs_high += copies * (rows - copies) >> 32;
    pairs_low += copies * (rows - copies) & 0xffffffff;
  }

  __device__ SiteTotals over_block() const {
    return {block_sum(segregating), block_sum(fixed), block_sum(pairs_high), block_sum(pairs_low)};
  }

  __device__ double pi(int64_t rows) const {
    return fma(static_cast<double>(pairs_high), 0x1p32, static_cast<double>(pairs_low)) /
           static_cast<double>(rows * (rows - 1) / 2);
  }
};

__device__ __forceinline__ void summarize(const Replicate& replicate) {
  const Timeline& timeline = replicate.timeline;
  const Population population = replicate.offspring();
  const int generation = replicate.generation;
  const int individuals = replicate.stage().individuals;
  const int rows = 2 * individuals;
  SiteTotals all;
  SiteTotals neutral;
  int64_t singletons = 0;
  int64_t fixed_fitness = 0;
  int* counts = replicate.part<int>(Part::counts);
#pragma unroll 4
  for (int column = threadIdx.x; column < population.columns; column += block_threads) {
    const int copies = counts[column];
    const Locus locus = population.loci[column];
    all.add(copies, rows);
    neutral.add(is_neutral(locus) ? copies : 0, rows);
    singletons += copies == 1;
    fixed_fitness += copies == rows ? locus.homozygous : 0;
  }
  Crew{}.for_each(population.columns, [&](int64_t column) { counts[column] = 0; });
  all = all.over_block();
  neutral = neutral.over_block();
  singletons = block_sum(singletons);
  fixed_fitness = block_sum(fixed_fitness);

  double mean_fitness = 1;
  if constexpr (has_selection) {
    const int64_t* fitness = replicate.fitness(generation);
    mean_fitness = ordered_sum(individuals,
                               [&](int i) {
                                 return kiln::portable::exp(from_fixed_point(fitness[i] - fixed_fitness));
                               }) /
                   individuals;
  }
  Moments genetic{};
  Moments phenotypic{};
  if constexpr (has_trait) {
    genetic = moments_of(individuals, [&](int i) { return genetic_value(replicate, i); });
    phenotypic = moments_of(individuals, [&](int i) { return replicate.part<double>(Part::phenotypes)[i]; });
  }
  if (threadIdx.x != 0) return;

  Progress& progress = replicate.progress();
  if (generation == 0) {  // What the founders all share was not fixed here.
    progress.fixations = -all.fixed;
    progress.neutral_fixations = -neutral.fixed;
  }
  const Statistics row{static_cast<double>(timeline.first_replicate + replicate.slot + 1),
                       static_cast<double>(generation),
                       static_cast<double>(individuals),
                       static_cast<double>(all.segregating),
                       all.pi(rows),
                       mean_fitness,
                       static_cast<double>(singletons),
                       static_cast<double>(progress.fixations + all.fixed),
                       static_cast<double>(neutral.segregating),
                       neutral.pi(rows),
                       static_cast<double>(progress.neutral_fixations + neutral.fixed),
                       genetic.mean,
                       genetic.variance,
                       phenotypic.mean,
                       phenotypic.variance};
  if (generation == timeline.generations) timeline.summary[replicate.slot] = row;
  if (is_in_series(timeline, generation)) {
    const int record = (generation + timeline.record_every - 1) / timeline.record_every;
    timeline.series[static_cast<int64_t>(replicate.slot) * timeline.records + record] = row;
  }
}

}  // namespace genetics::simulate
