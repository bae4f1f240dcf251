// One thread to each tile, with no barrier: the kernel for the CPU.
#include "../times.cuh"

namespace eikonal {

constexpr int lanes = 1;
constexpr int teams = 1;
__device__ constexpr Index tile_shape() { return {TILE_Z, TILE_Y, TILE_X}; }

}  // namespace eikonal

#include "rounds.cuh"
