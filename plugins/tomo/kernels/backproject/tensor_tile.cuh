// The tile of the tensor-core back projector: its shape, its geometry and its ring of staged bins.
//
// A stage holds 8 neighbouring projections, each shifted by whole bins so that they line up under the tile,
// as rows [bin][projection] of all the slices. One product takes 2 bins x 8 projections to a square patch of
// pixels.
#pragma once

#include "tensor_ring.cuh"
#include "tensor_weights.cuh"

namespace tomo {

constexpr int tile_x = TILE_X;
constexpr int tile_y = TILE_Y;
constexpr int patches_per_team = PATCHES;
constexpr int max_projections = CACHE_BLOCK;

__device__ constexpr int whole_root(int square, int root = 0) {
  return (root + 1) * (root + 1) > square ? root : whole_root(square, root + 1);
}

constexpr int patch_side = team_size == 32 ? 4 : 8;
constexpr int patches_x = tile_x / patch_side;
constexpr int patches = patches_x * (tile_y / patch_side);
constexpr int summing_threads = patches / patches_per_team * team_size;
constexpr int threads = summing_threads + loading_threads;

constexpr int stage_size = 8;
constexpr int bin_bytes = Layout::bytes_of_8_rows;
constexpr int slot_bins = whole_root((tile_x - 1) * (tile_x - 1) + (tile_y - 1) * (tile_y - 1)) + 4;
constexpr int slot_bytes = slot_bins * bin_bytes;

/// A footprint in fixed point. Positions from it count from `PixelWeights::origin` before its first bin.
struct alignas(16) Ray {
  int per_x;
  int per_y;
  uint32_t offset;
  uint32_t bins;  // The first staged bin, times 256, plus their count.

  __device__ uint32_t at(int x, int y) const {
    return offset + static_cast<uint32_t>(x) * per_x + static_cast<uint32_t>(y) * per_y;
  }
};

/// The bins of a stage that one patch touches: the first as a position, with the count of pairs in its lowest
/// bits.
struct Window {
  uint32_t bits;

  __device__ int first() const { return bits >> fraction_bits; }
  __device__ uint32_t position() const { return bits & ~31u; }
  __device__ int pairs() const { return bits & 31; }
};

struct Shared {
  unsigned char ring[slots * slot_bytes];
  Ray rays[max_projections];
  Window windows[max_projections / stage_size][patches];
  kiln::SplitBarrier filled[slots];
  kiln::SplitBarrier drained[slots];
};

// A team's patches lie one above the other.
__device__ inline int2 patch_corner(int patch) {
  const int team = patch / patches_per_team;
  return make_int2(team % patches_x * patch_side,
                   (team / patches_x * patches_per_team + patch % patches_per_team) * patch_side);
}

// Blocks that run together cover a near-square region, so that they find each other's bins in the L2 cache.
__device__ inline int2 tile_corner(int size) {
  constexpr int strip_height = 256 / tile_y;
  const int tiles_x = (size + tile_x - 1) / tile_x;
  const int tiles_y = (size + tile_y - 1) / tile_y;
  const int top = blockIdx.x / (strip_height * tiles_x) * strip_height;
  const int height = min(strip_height, tiles_y - top);
  const int index = blockIdx.x - top * tiles_x;
  return make_int2(index / height * tile_x, (top + index % height) * tile_y);
}

__device__ inline void find_rays(const Batch& batch, int group, int2 corner, Shared& shared) {
  constexpr double one_bin = 1 << fraction_bits;
  for (int i = threadIdx.x; i < batch.projection_count; i += threads) {
    const Footprint footprint(batch, group, i, corner.x, corner.y, tile_x, tile_y);
    const int count =
        static_cast<int>(footprint.offset + footprint.above(tile_x, tile_y) + Footprint::slack) + 2;
    const Projection& angle = batch.projections[i];
    Ray ray{static_cast<int>(angle.cosine * one_bin), static_cast<int>(-angle.sine * one_bin),
            static_cast<uint32_t>(footprint.offset * one_bin),
            static_cast<uint32_t>(footprint.first << 8 | count)};
    if constexpr (!is_split) {
      // Stepping from the slice's middle in integers rounds a pixel's weights alike in every tile, and so in
      // every variant. The steps' own error is too large for split data, whose weights are too fine for that
      // to matter.
      const long long doubled =
          (2LL * corner.x - batch.size + 1) * ray.per_x + (2LL * corner.y - batch.size + 1) * ray.per_y;
      ray.offset = static_cast<uint32_t>(
          static_cast<long long>((batch.axes[group] - footprint.first) * one_bin) + (doubled >> 1));
    }
    ray.offset += PixelWeights::origin + PixelWeights::rounding(is_split);
    shared.rays[i] = ray;
  }
}

__device__ inline void find_windows(int stages, Shared& shared) {
  constexpr int last_pixel = patch_side - 1;
  for (int i = threadIdx.x; i < stages * patches; i += threads) {
    const int2 corner = patch_corner(i % patches);
    uint32_t lowest = ~0u;
    uint32_t highest = 0;
    for (int k = 0; k < stage_size; ++k) {
      const Ray ray = shared.rays[i / patches * stage_size + k];
      const uint32_t position = ray.at(corner.x, corner.y) - PixelWeights::origin;
      lowest = min(lowest, position + last_pixel * (min(ray.per_x, 0) + min(ray.per_y, 0)));
      highest = max(highest, position + last_pixel * (max(ray.per_x, 0) + max(ray.per_y, 0)));
    }
    const uint32_t first = lowest >> fraction_bits;
    const uint32_t last = (highest >> fraction_bits) + 1;
    shared.windows[i / patches][i % patches] = {first << fraction_bits | ((last - first) / 2 + 1)};
  }
}

/// The work of a loading thread: the same 8 columns of the same projection, in every few bins of every stage.
__device__ __forceinline__ void load_stages(const Batch& batch, int group, int stages, Shared& shared) {
  constexpr int row_bytes = 2 * columns;
  constexpr int pieces = columns / 8;
  constexpr int bins_at_once = loading_threads / (pieces * stage_size);
  const int thread = threadIdx.x - summing_threads;
  const int column = thread % pieces * 8;
  const int projection = thread / pieces % stage_size;
  const int first_bin = thread / (pieces * stage_size);
  const long long line = static_cast<long long>(group) * batch.projection_count + projection;
  const auto* source =
      static_cast<const char*>(batch.staged) + (line * batch.bins + first_bin) * row_bytes + 2 * column;
  const kiln::SharedAddress ring =
      kiln::shared_address(shared.ring) + Layout::at(first_bin * stage_size + projection, column);

  Turn turn;
  int unpublished = 0;
#pragma unroll 1
  for (int stage = 0; stage <= stages; ++stage, turn.advance(), source += batch.bins * bin_bytes) {
    if (stage < stages) {
      const uint32_t bins = shared.rays[stage * stage_size + projection].bins;
      const char* from = source + static_cast<long long>(bins >> 8) * row_bytes;
      const int wanted = static_cast<int>(bins & 255) - first_bin;
      if (turn.lap > 0) shared.drained[turn.slot].wait(turn.lap - 1);
#pragma unroll
      for (int bin = 0; bin < slot_bins; bin += bins_at_once) {
        const bool is_always_wanted = bin + bins_at_once <= (tile_x < tile_y ? tile_x : tile_y);
        kiln::copy_16_async(ring + turn.slot * slot_bytes + bin * bin_bytes, from + bin * row_bytes,
                            is_always_wanted || bin < wanted);
      }
    }
    wait_for_last_stage();
    if (stage > 0) arrive(shared.filled[unpublished]);
    unpublished = turn.slot;
  }
}

}  // namespace tomo
