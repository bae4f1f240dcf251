// The phases that do not make offspring.
#pragma once

#include "census.cuh"
#include "columns.cuh"
#include "ports.cuh"
#include "renewal.cuh"

namespace genetics::simulate {

__device__ __forceinline__ void run_upkeep_phase(Phase phase, const Replicate& replicate, const Crew& crew) {
  if (phase == Phase::found) found(replicate, crew);
  if (phase == Phase::tally) tally(replicate, crew);
  if (phase == Phase::survey) survey(replicate);
  if (phase == Phase::mutate) mutate(replicate, crew);
  if (phase == Phase::rank) rank_births(replicate);
  if (phase == Phase::place) place(replicate, crew);
  if (phase == Phase::move || phase == Phase::index) index_loci(replicate, crew);
  if (phase == Phase::move) {
    clear_bins(replicate, crew);
    move_columns(replicate, crew);
  }
  if (phase == Phase::calibrate && has_trait) calibrate(replicate);
  if (phase == Phase::assess && has_selection) assess(replicate, crew);
  if (phase == Phase::truncate && has_trait) truncate(replicate);
  if (phase == Phase::count) count_alleles(replicate, crew);
  if (phase == Phase::summarize) summarize(replicate);
  if (phase == Phase::sample) take_sample(replicate, crew);
}

}  // namespace genetics::simulate
