// One phase of one generation. The grid's y is the replicate.
#include "breed.cuh"

using namespace genetics::simulate;

extern "C" __global__ void __launch_bounds__(BLOCK, MIN_BLOCKS)
    breed(const __grid_constant__ Genome genome, const __grid_constant__ Selection selection,
          const __grid_constant__ Timeline timeline, const __grid_constant__ Ports ports,
          const __grid_constant__ Arena arena, Phase phase, int generation, int stage, int renewals) {
  const Replicate replicate{genome,     selection, timeline, ports, arena, static_cast<int>(blockIdx.y),
                            generation, stage,     renewals};
  run_team_phase(phase, replicate, {static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x)});
}
