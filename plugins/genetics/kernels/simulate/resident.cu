// A block takes one replicate through all phases of many generations.
#include "breed.cuh"
#include "upkeep.cuh"

using namespace genetics::simulate;

/// Stops early where a renewal needs more columns than there are, and goes on from there when launched again.
extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS)
    resident(const __grid_constant__ Genome genome, const __grid_constant__ Selection selection,
             const __grid_constant__ Timeline timeline, const __grid_constant__ Ports ports,
             const __grid_constant__ Arena arena, int last_generation) {
  const int slot = blockIdx.x;
  Progress& progress = arena.progress[slot];
  const int first_generation = progress.next_generation;
  int stage = 0;
  int renewals = renewals_through(timeline, max(first_generation - 1, 0));
  for (int generation = first_generation; generation <= last_generation; ++generation) {
    while (stage + 1 < timeline.stage_count && timeline.stages[stage + 1].first_generation <= generation)
      ++stage;
    unsigned phases = phases_of(timeline, generation, has_trait, selection.scheme, stores_masks);
    if (holds(phases, Phase::move)) ++renewals;
    const Replicate replicate{genome, selection, timeline, ports, arena, slot, generation, stage, renewals};
    for (; phases != 0; phases &= phases - 1) {
      const auto phase = static_cast<Phase>(__ffs(phases) - 1);
      if (holds(team_phases, phase)) {
        run_team_phase(phase, replicate, {});
      } else {
        run_upkeep_phase(phase, replicate, {});
      }
      sync_block();
      if (phase == Phase::survey && replicate.parents().columns > arena.capacity) return;
    }
    if (threadIdx.x == 0) progress.next_generation = generation + 1;
  }
}
