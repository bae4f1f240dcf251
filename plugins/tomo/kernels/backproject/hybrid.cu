// Some blocks use the texture units and the others the ALUs, so that a multiprocessor keeps both busy.
#include "alu_tile.cuh"
#include "texture_tile.cuh"

constexpr tomo::Storage storage = tomo::Storage::STORAGE;
constexpr int texture_eighths = TEXTURE_SHARE;
using Alu = tomo::AluTile<SLICE_BLOCK, storage, PPT, PROJ_BLOCK, OVERSAMPLE>;
using Texture = tomo::TextureTile<SLICE_BLOCK, storage, BIN_DIM, 256>;

extern "C" __global__ void __launch_bounds__(Alu::threads, MIN_BLOCKS)
    backproject(tomo::Batch batch, cudaTextureObject_t texture) {
  __shared__ union {
    Alu::Shared alu;
    Texture::Shared texture;
  } shared;
  const int x0 = blockIdx.x * Alu::side;
  const int y0 = blockIdx.y * Alu::side;
  // The odd steps scatter the two kinds, whatever stride the hardware deals blocks out with.
  if ((5 * blockIdx.x + 3 * blockIdx.y) % 8 >= texture_eighths) {
    Alu::sum(batch, blockIdx.z, x0, y0, shared.alu);
    return;
  }
  for (int y = y0; y < min(y0 + Alu::side, batch.size); y += Texture::side) {
    for (int x = x0; x < min(x0 + Alu::side, batch.size); x += Texture::side) {
      Texture::sum(batch, texture, blockIdx.z, x, y, shared.texture);
    }
  }
}
