// A warp to each tile. Its lanes sweep along diagonal planes, whose nodes do not depend on each other.
#include "../times.cuh"

namespace eikonal {

constexpr int lanes = 32;
constexpr int teams = WARPS;
__device__ constexpr Index tile_shape() { return {PPT * lanes / (TILE_Y * TILE_X), TILE_Y, TILE_X}; }

}  // namespace eikonal

#include "rounds.cuh"
