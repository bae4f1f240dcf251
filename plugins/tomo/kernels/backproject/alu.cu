#include "alu_tile.cuh"

using Tile = tomo::AluTile<SLICE_BLOCK, tomo::Storage::float32, PPT, PROJ_BLOCK, OVERSAMPLE>;

extern "C" __global__ void __launch_bounds__(Tile::threads, MIN_BLOCKS) backproject(tomo::Batch batch) {
  __shared__ Tile::Shared shared;
  Tile::sum(batch, blockIdx.z, blockIdx.x * Tile::side, blockIdx.y * Tile::side, shared);
}
