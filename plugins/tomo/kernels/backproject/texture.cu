#include "texture_tile.cuh"

using Tile = tomo::TextureTile<SLICE_BLOCK, tomo::Storage::STORAGE, BIN_DIM, CACHE_BLOCK>;

extern "C" __global__ void __launch_bounds__(Tile::threads, MIN_BLOCKS)
    backproject(tomo::Batch batch, cudaTextureObject_t texture) {
  __shared__ Tile::Shared shared;
  Tile::sum(batch, texture, blockIdx.z, blockIdx.x * Tile::side, blockIdx.y * Tile::side, shared);
}
