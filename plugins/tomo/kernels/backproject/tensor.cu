// Back projection as a banded matrix product on tensor cores. docs/backprojection.md explains the scheme.
//
// A stage holds 8 neighbouring projections, each shifted by whole bins so that they line up under the tile,
// as rows [bin][projection] of all the slices. One product takes 2 bins x 8 projections to a square patch of
// pixels.
#include <kiln/device/async_copy.cuh>
#include <kiln/device/tensor_core.cuh>

#include "common.cuh"
#include "tensor_weights.cuh"

using namespace tomo;

constexpr int slices = SLICE_BLOCK;
constexpr Storage storage = Storage::STORAGE;
constexpr int tile_x = TILE_X;
constexpr int tile_y = TILE_Y;
constexpr int patches_per_team = PATCHES;
constexpr int slots = STAGES;
constexpr int max_projections = CACHE_BLOCK;
constexpr int burst = BURST;
constexpr int team_size = TEAM;  // The threads of one product: a warp (mma) or a warpgroup (wgmma).

__device__ constexpr int whole_root(int square, int root = 0) {
  return (root + 1) * (root + 1) > square ? root : whole_root(square, root + 1);
}

constexpr int patch_side = team_size == 32 ? 4 : 8;
constexpr int patches_x = tile_x / patch_side;
constexpr int patches = patches_x * (tile_y / patch_side);
constexpr int threads = patches / patches_per_team * team_size;
// What a patch needs where the 8 projections are nearly parallel. Wider windows take a slower way.
constexpr int fewest_pairs = team_size == 32 ? 3 : 5;
constexpr int most_pairs = team_size == 32 ? 4 : 7;

constexpr int stage_size = 8;
constexpr int columns = storage == Storage::split ? 2 * slices : slices;
using Operand = kiln::SharedOperand<columns>;
constexpr int bin_bytes = stage_size * Operand::row_bytes;
constexpr int slot_bins = whole_root((tile_x - 1) * (tile_x - 1) + (tile_y - 1) * (tile_y - 1)) + 4;
constexpr int slot_bytes = slot_bins * bin_bytes;

/// A footprint with lengths in pairs of bins.
struct alignas(16) Ray {
  float per_x;
  float per_y;
  float offset;
  uint32_t bins;  // The first staged bin, times 256, plus their count.
};

struct Shared {
  unsigned char ring[slots * slot_bytes];
  Ray rays[max_projections];
  uint16_t windows[max_projections / stage_size]
                  [patches];  // The first bin, times 256, plus the count of pairs.
  kiln::SplitBarrier barrier;
};

__device__ inline int2 patch_corner(int patch) {
  return make_int2(patch % patches_x * patch_side, patch / patches_x * patch_side);
}

// Blocks that run together cover a near-square region, so that they find each other's bins in the L2 cache.
__device__ inline int2 tile_corner(int size) {
  constexpr int strip_height = 384 / tile_y;
  const int tiles_x = (size + tile_x - 1) / tile_x;
  const int tiles_y = (size + tile_y - 1) / tile_y;
  const int top = blockIdx.x / (strip_height * tiles_x) * strip_height;
  const int height = min(strip_height, tiles_y - top);
  const int index = blockIdx.x - top * tiles_x;
  return make_int2(index / height * tile_x, (top + index % height) * tile_y);
}

__device__ inline void find_rays(const Batch& batch, int group, int2 corner, Shared& shared) {
  for (int i = threadIdx.x; i < batch.projection_count; i += threads) {
    const Footprint footprint(batch, group, i, corner.x, corner.y, tile_x, tile_y);
    const int count =
        static_cast<int>(footprint.offset + footprint.above(tile_x, tile_y) + Footprint::slack) + 2;
    shared.rays[i] = {0.5f * footprint.per_x, 0.5f * footprint.per_y, 0.5f * footprint.offset,
                      static_cast<uint32_t>(footprint.first << 8 | count)};
  }
}

__device__ inline void find_windows(int stages, Shared& shared) {
  for (int i = threadIdx.x; i < stages * patches; i += threads) {
    const int2 corner = patch_corner(i % patches);
    float lowest = slot_bins;
    float highest = 0;
    for (int k = 0; k < stage_size; ++k) {
      const Ray ray = shared.rays[i / patches * stage_size + k];
      constexpr float radius = 0.5f * (patch_side - 1);
      const float middle = ray.offset + (corner.x + radius) * ray.per_x + (corner.y + radius) * ray.per_y;
      const float reach = radius * (fabsf(ray.per_x) + fabsf(ray.per_y));
      lowest = fminf(lowest, middle - reach);
      highest = fmaxf(highest, middle + reach);
    }
    const int first = static_cast<int>(2 * lowest - Footprint::slack / 2);
    const int last = static_cast<int>(2 * highest + Footprint::slack / 2) + 1;
    shared.windows[i / patches][i % patches] = first << 8 | ((last - first) / 2 + 1);
  }
}

/// A thread's part in copying stages: the same 16 bytes of the same projection, in every few bins.
class Loader {
 public:
  __device__ Loader(const Batch& batch, int group)
      : stage_stride_(static_cast<long long>(batch.bins) * bin_bytes),
        source_(static_cast<const unsigned char*>(batch.staged) + threadIdx.x % chunks * 16 +
                ((static_cast<long long>(group) * batch.projection_count + projection()) * batch.bins +
                 first_bin()) *
                    Operand::row_bytes) {}

  /// Call it for each stage in turn.
  __device__ void start(const Shared& shared, int stage, kiln::SharedAddress slot) {
    const uint32_t bins = shared.rays[stage * stage_size + projection()].bins;
    const unsigned char* from = source_ + (bins >> 8) * Operand::row_bytes;
    const kiln::SharedAddress to = slot + Operand::swizzle(threadIdx.x * 16);
    const int wanted = static_cast<int>(bins & 255) - first_bin();
#pragma unroll
    for (int bin = 0; bin < slot_bins; bin += bins_at_once) {
      if (bin < wanted) kiln::copy_16_async(to + bin * bin_bytes, from + bin * Operand::row_bytes);
    }
    source_ += stage_stride_;
  }

 private:
  static constexpr int chunks = Operand::row_bytes / 16;
  static constexpr int bins_at_once = threads * 16 / bin_bytes;
  static_assert(threads * 16 % bin_bytes == 0);

  __device__ static int projection() { return threadIdx.x / chunks % stage_size; }
  __device__ static int first_bin() { return threadIdx.x / (chunks * stage_size); }

  long long stage_stride_;
  const unsigned char* source_;
};

/// Adds `Pairs` products, from the pair `first` of the window on, to the last `Used` columns of the sums.
template <int Pairs, int Used>
__device__ __forceinline__ void multiply(float (&sums)[columns / 2], const PixelWeights (&pixels)[2],
                                         kiln::SharedAddress window, int first) {
  using Product = kiln::TensorProduct<team_size, columns, Used>;
  uint32_t weights[Pairs][4];
#pragma unroll
  for (int begin = 0; begin < Pairs; begin += burst) {
    const int end = begin + burst < Pairs ? begin + burst : Pairs;
#pragma unroll
    for (int i = begin; i < end; ++i) {
      for (int row = 0; row < 2; ++row) {
        weights[i][row] = pixels[row].even_bin(first + i);
        weights[i][2 + row] = pixels[row].odd_bin(first + i);
      }
      Product::pin(weights[i]);
    }
    Product::begin();
#pragma unroll
    for (int i = begin; i < end; ++i) {
      Product::add(sums + (columns - Used) / 2, weights[i], Operand(window).from_row((first + i) * 16));
    }
  }
  Product::wait(sums);
}

template <int Used, int Pairs = most_pairs>
__device__ __forceinline__ void multiply_window(float (&sums)[columns / 2], const PixelWeights (&pixels)[2],
                                                kiln::SharedAddress window, int pairs) {
  if constexpr (Pairs < fewest_pairs) {
#pragma unroll 1
    for (int pair = 0; pair < pairs; ++pair) multiply<1, Used>(sums, pixels, window, pair);
  } else if (pairs == Pairs) {
    multiply<Pairs, Used>(sums, pixels, window, 0);
  } else {
    multiply_window<Used, Pairs - 1>(sums, pixels, window, pairs);
  }
}

/// This thread's first pixel in a patch. Its second lies `second_pixel_y` below.
constexpr int second_pixel_y = team_size == 32 ? 2 : 1;
__device__ inline int2 pixel_in_patch() {
  const int row = threadIdx.x % 32 / 4;
  return team_size == 32 ? make_int2(row % 4, row / 4) : make_int2(row, threadIdx.x % team_size / 32 * 2);
}

// A team's patches lie one above the other.
__device__ inline int patch_of_team(int team, int index) {
  return (team / patches_x * patches_per_team + index) * patches_x + team % patches_x;
}

__device__ __forceinline__ void add_stage(float (&sums)[patches_per_team][columns / 2], const Shared& shared,
                                          int stage, kiln::SharedAddress slot, int team, float2 pixel) {
  const Ray* rays = shared.rays + stage * stage_size + threadIdx.x % 4 * 2;
  const float per_y[2] = {rays[0].per_y, rays[1].per_y};
  const float top[2] = {rays[0].offset + pixel.x * rays[0].per_x + pixel.y * per_y[0],
                        rays[1].offset + pixel.x * rays[1].per_x + pixel.y * per_y[1]};
#pragma unroll
  for (int i = 0; i < patches_per_team; ++i) {
    const int window = kiln::same_in_warp(shared.windows[stage][patch_of_team(team, i)]);
    const float start = 0.5f * static_cast<float>(window >> 8);
    const auto weights = [&](int row, bool remainder) {
      const float y = i * patch_side + row * second_pixel_y;
      return PixelWeights(top[0] - start + y * per_y[0], top[1] - start + y * per_y[1], remainder);
    };
    const kiln::SharedAddress bins = slot + (window >> 8) * bin_bytes;
    multiply_window<columns>(sums[i], {weights(0, false), weights(1, false)}, bins, window & 255);
    // The small terms join the data's remainders, which keeps their roundings out of the large sums.
    if constexpr (storage == Storage::split) {
      multiply_window<slices>(sums[i], {weights(0, true), weights(1, true)}, bins, window & 255);
    }
  }
}

__device__ __forceinline__ void write_sums(const float (&sums)[patches_per_team][columns / 2],
                                           const Batch& batch, int group, int x, int y) {
#pragma unroll
  for (int k = 0; k < slices / 4; ++k) {
    const SliceWriter<storage> writer(batch, group * slices + k / 2 * 8 + threadIdx.x % 4 * 2 + k % 2);
#pragma unroll
    for (int i = 0; i < 2 * patches_per_team; ++i) {
      const int at = k / 2 * 4 + i % 2 * 2 + k % 2;
      const float sum = sums[i / 2][at] +
                        (storage == Storage::split ? sums[i / 2][(at + slices / 2) % (columns / 2)] : 0.0f);
      writer.write(x, y + i / 2 * patch_side + i % 2 * second_pixel_y, sum);
    }
  }
}

extern "C" __global__ void __launch_bounds__(threads, MIN_BLOCKS) backproject(Batch batch) {
  extern __shared__ __align__(1024) unsigned char shared_bytes[];
  Shared& shared = *reinterpret_cast<Shared*>(shared_bytes);
  const kiln::SharedAddress ring = kiln::shared_address(shared.ring);
  const int group = blockIdx.y;
  const int stages = batch.projection_count / stage_size;
  const int2 corner = tile_corner(batch.size);

  // A window may end on a bin that no copy has filled. Its weight is zero, but it must not hold a NaN.
  for (int i = threadIdx.x; i < slots * slot_bytes / 16; i += threads)
    reinterpret_cast<uint4*>(shared.ring)[i] = {};
  if (threadIdx.x == 0) shared.barrier.initialize(threads / 32);
  find_rays(batch, group, corner, shared);
  __syncthreads();

  // A warp arrives for a stage one turn before it waits for it, so teams may drift apart by a turn and keep
  // the tensor cores fed. A slot is therefore free only two turns after its stage.
  constexpr int lead = slots - 2;
  Loader loader(batch, group);
  const auto load = [&](int stage, int slot) {
    if (stage < stages) loader.start(shared, stage, ring + slot * slot_bytes);
    kiln::commit_copies();
  };
  const auto publish = [&] {
    kiln::TensorProduct<team_size, columns>::publish_operands();
    shared.barrier.arrive_as_warp();
  };
  for (int stage = 0; stage < lead; ++stage) load(stage, stage);
  find_windows(stages, shared);
  kiln::wait_for_copies<lead - 1>();
  publish();

  const int team = kiln::same_in_warp(threadIdx.x / team_size);
  const int2 patch = patch_corner(patch_of_team(team, 0));
  const int2 pixel = make_int2(patch.x + pixel_in_patch().x, patch.y + pixel_in_patch().y);
  float sums[patches_per_team][columns / 2] = {};
#pragma unroll 1
  for (int stage = 0, slot = 0; stage < stages; ++stage, slot = slot + 1 == slots ? 0 : slot + 1) {
    shared.barrier.wait(stage);
    kiln::wait_for_copies<lead - 2>();
    publish();
    load(stage + lead, slot < 2 ? slot + lead : slot - 2);
    add_stage(sums, shared, stage, ring + slot * slot_bytes, team, make_float2(pixel.x, pixel.y));
  }
  write_sums(sums, batch, group, corner.x + pixel.x, corner.y + pixel.y);
}
