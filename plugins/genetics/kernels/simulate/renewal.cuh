// Renews the table of loci for a round of generations. Where mutations fall does not depend on the
// population, so all those of the round are drawn now and get empty columns, sorted in among those that still
// segregate.
#pragma once

#include "loci.cuh"

namespace genetics::simulate {

/// Counts the surviving columns and the round's mutations. It may be repeated once there is room for them.
__device__ __forceinline__ void survey(const Replicate& replicate) {
  const Timeline& timeline = replicate.timeline;
  Progress& progress = replicate.progress();
  const uint2* seen = replicate.part<uint2>(Part::seen);
  const int survivors = block_scan(
      replicate.before_renewal().words(), [&](int word) { return __popc(seen[word].x & seen[word].y); },
      [&](int word, int before) {
        replicate.part<Survivors>(Part::survivors)[word] = {seen[word].x & seen[word].y, before};
      });

  Crew{}.for_each(timeline.round, [&](int64_t step) {
    const int generation = replicate.generation + static_cast<int>(step);
    const int later_stage = partition_point(replicate.stage_index, timeline.stage_count, [&](int i) {
      return timeline.stages[i].first_generation <= generation;
    });
    progress.gametes[step] = 2 * timeline.stages[later_stage - 1].individuals;
    const double mean = __dmul_rn(replicate.genome.mutations_per_gamete, progress.gametes[step]);
    progress.births_before[step + 1] =
        static_cast<int>(replicate.random(Purpose::mutation_count, generation, 0).poisson(mean));
  });
  sync_block();
  if (threadIdx.x == 0) {
    int births = 0;
#pragma unroll 1
    for (int step = 1; step <= timeline.round; ++step)
      progress.births_before[step] = births += progress.births_before[step];
    progress.columns[replicate.renewals & 1] = survivors + births;
    // The others renew for the sample only because they share the sampled replicate's batch.
    if (replicate.generation <= timeline.generations || replicate.slot == 0)
      progress.most_columns = max(progress.most_columns, survivors + births);
  }
}

/// The round's mutations, in lists by equal stretches of the genome.
struct Bins {
  Birth* births;
  int* heads;   ///< 1 + the index of a birth; 0 ends a list.
  int* starts;  ///< The births in earlier bins.
  int total;
  int shift;
  int count;

  __device__ explicit Bins(const Replicate& replicate)
      : births(replicate.part<Birth>(Part::births)),
        heads(replicate.part<int>(Part::bin_heads)),
        starts(replicate.part<int>(Part::bin_starts)),
        total(replicate.progress().births_before[replicate.timeline.round]),
        shift(shift_below(replicate.genome.length, total)),
        count(static_cast<int>(replicate.genome.length >> shift) + 1) {}

  /// The births at lesser coordinates, and those at this one whose index is below `index`.
  __device__ int before(int64_t coordinate, int index) const {
    int rank = starts[coordinate >> shift];
    for (int link = heads[coordinate >> shift]; link != 0; link = births[link - 1].next_in_bin) {
      const int64_t other = births[link - 1].locus.coordinate;
      rank += other < coordinate || (other == coordinate && link <= index);
    }
    return rank;
  }
};

/// Fixed columns leave the matrix, but stay in the trait.
__device__ __forceinline__ void retire_fixed(const Replicate& replicate, const Crew& crew) {
  const Population old = replicate.before_renewal();
  Progress& progress = replicate.progress();
  const auto add = [](int64_t& total, int64_t value) {
    atomicAdd(reinterpret_cast<uint64_t*>(&total), value);
  };
  crew.for_each(old.words(), [&](int64_t word) {
    uint2& seen = replicate.part<uint2>(Part::seen)[word];
    for (uint32_t fixed = seen.x & ~seen.y; fixed != 0; fixed &= fixed - 1) {
      const Locus& locus = old.loci[word * sites_per_word + __ffs(fixed) - 1];
      add(progress.fixations, 1);
      add(progress.neutral_fixations, is_neutral(locus));
      add(progress.trait_offset, 2 * locus.effect);
    }
    seen = make_uint2(0, 0);
  });
}

__device__ __forceinline__ void clear_tables(const Replicate& replicate, const Crew& crew) {
  const Population renewed = replicate.parents();
  crew.for_each(renewed.words(), [&](int64_t word) {
    replicate.part<Inheritance>(Part::inheritance)[word] = {0, INT_MAX};
  });
  crew.for_each(replicate.timeline.round * replicate.timeline.most_individuals,
                [&](int64_t i) { replicate.part<int2>(Part::carried)[i] = make_int2(0, 0); });
  crew.for_each(mask_count * renewed.vectors, [&](int64_t i) { replicate.part<Bits>(Part::masks)[i] = {}; });
}

__device__ __forceinline__ void mutate(const Replicate& replicate, const Crew& crew) {
  retire_fixed(replicate, crew);
  clear_tables(replicate, crew);
  const Genome& genome = replicate.genome;
  const Progress& progress = replicate.progress();
  const Bins bins(replicate);
  crew.for_each(bins.total, [&](int64_t index) {
    const int step = partition_point(1, replicate.timeline.round,
                                     [&](int i) { return progress.births_before[i] <= index; }) -
                     1;
    kiln::Random random = replicate.random(Purpose::mutation, replicate.generation + step,
                                           static_cast<int>(index) - progress.births_before[step]);
    const auto coordinate = static_cast<int64_t>(random.below64(genome.length));
    const auto row = static_cast<int>(random.below(progress.gametes[step]));
    bins.births[index] = {
        draw_locus(replicate.selection, genome.classes, genome.class_count, random, coordinate, 0),
        2 * step * replicate.timeline.most_individuals + row,
        atomicExch(&bins.heads[coordinate >> bins.shift], static_cast<int>(index) + 1)};
    atomicAdd(&bins.starts[coordinate >> bins.shift], 1);
  });
}

__device__ __forceinline__ void rank_births(const Replicate& replicate) {
  const Bins bins(replicate);
  block_scan(
      bins.count, [&](int bin) { return bins.starts[bin]; },
      [&](int bin, int before) { bins.starts[bin] = before; });
}

/// Every locus works out its own new column, so that no two compete for one.
__device__ __forceinline__ void place(const Replicate& replicate, const Crew& crew) {
  const Population old = replicate.before_renewal();
  const Population renewed = replicate.parents();
  const Bins bins(replicate);
  const Survivors* survivors = replicate.part<Survivors>(Part::survivors);
  const auto survivors_before = [&](int column) {
    if (column == old.columns) return renewed.columns - bins.total;
    const Survivors word = survivors[column / sites_per_word];
    return word.before + __popc(word.columns & ((1u << column % sites_per_word) - 1));
  };

  crew.for_each(old.columns, [&](int64_t item) {
    const auto source = static_cast<int>(item);
    if ((survivors[source / sites_per_word].columns >> source % sites_per_word & 1) == 0) return;
    const Locus locus = old.loci[source];
    const int column = survivors_before(source) + bins.before(locus.coordinate, 0);
    enter_locus(replicate, renewed, column, locus);
    Inheritance& inheritance = replicate.part<Inheritance>(Part::inheritance)[column / sites_per_word];
    atomicOr(&inheritance.columns, 1u << column % sites_per_word);
    atomicMin(&inheritance.first_source, source);
  });

  crew.for_each(bins.total, [&](int64_t index) {
    const Birth birth = bins.births[index];
    const int64_t coordinate = birth.locus.coordinate;
    const int older =
        partition_point(0, old.columns, [&](int i) { return old.loci[i].coordinate <= coordinate; });
    const int column = survivors_before(older) + bins.before(coordinate, static_cast<int>(index));
    enter_locus(replicate, renewed, column, birth.locus);
    replicate.part<int>(Part::next_carried)[column] =
        atomicExch(&replicate.part<int>(Part::carried)[birth.gamete], column + 1);
  });
}

__device__ __forceinline__ void clear_bins(const Replicate& replicate, const Crew& crew) {
  const Bins bins(replicate);
  crew.for_each(bins.count, [&](int64_t bin) { bins.heads[bin] = bins.starts[bin] = 0; });
}

}  // namespace genetics::simulate
