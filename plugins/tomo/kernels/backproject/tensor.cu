// Back projection as a banded matrix product on tensor cores. docs/tomo.md explains the scheme.
#include "tensor_tile.cuh"

using namespace tomo;

// The pairs of bins that a patch needs: always the fewest, and never over the most if the stage's projections
// are nearly parallel.
constexpr int fewest_pairs = team_size == 32 ? 3 : 5;
constexpr int most_pairs = team_size == 32 ? 4 : 7;
constexpr int burst = BURST;
constexpr int pending = PENDING;

/// Starts the products of `Count` pairs of bins, from `first` on.
template <int Count>
__device__ __forceinline__ void multiply(Sums& sums, const PixelWeights (&pixels)[2],
                                         kiln::SharedAddress bins, int first) {
  uint32_t left[is_split ? 2 * Count : Count][4];
#pragma unroll
  for (int i = 0; i < 2 * Count; ++i) {
    const PixelWeights& pixel = pixels[i % 2];
    left[i / 2][i % 2] = pixel.even(first + i / 2);
    left[i / 2][2 + i % 2] = pixel.odd(first + i / 2);
    if constexpr (is_split) {
      left[Count + i / 2][i % 2] = pixel.even_remainder(first + i / 2);
      left[Count + i / 2][2 + i % 2] = pixel.odd_remainder(first + i / 2);
    }
  }
  start_products<Count>(sums, left, bins, first);
}

/// Pairs `First` to `End` in bursts.
template <int First, int End>
__device__ __forceinline__ void multiply_run(Sums& sums, const PixelWeights (&pixels)[2],
                                             kiln::SharedAddress bins) {
  constexpr int count = End - First < burst ? End - First : burst;
  if constexpr (First > pending * burst)
    Product::wait<pending>();  // Frees the registers of an earlier burst.
  multiply<count>(sums, pixels, bins, First);
  if constexpr (First + count < End) multiply_run<First + count, End>(sums, pixels, bins);
}

template <int Pairs = fewest_pairs>
__device__ __forceinline__ void multiply_window(Sums& sums, const PixelWeights (&pixels)[2],
                                                kiln::SharedAddress bins, int pairs) {
  if constexpr (Pairs > most_pairs) {
#pragma unroll 1
    for (int pair = 0; pair < pairs; ++pair) {
      multiply<1>(sums, pixels, bins, pair);
      Product::wait();
    }
  } else if (pairs == Pairs) {
    multiply_run<0, Pairs>(sums, pixels, bins);
    Product::wait();
  } else {
    multiply_window<Pairs + 1>(sums, pixels, bins, pairs);
  }
}

/// This thread's first pixel in a patch. Its second lies `second_pixel_y` below.
constexpr int second_pixel_y = team_size == 32 ? 2 : 1;
__device__ inline int2 pixel_in_patch() {
  const int row = threadIdx.x % 32 / 4;
  return team_size == 32 ? make_int2(row % 4, row / 4) : make_int2(row, threadIdx.x % team_size / 32 * 2);
}

__device__ __forceinline__ void add_stage(Sums (&sums)[patches_per_team], Shared& shared, int stage,
                                          Turn turn, int first_patch, int2 pixel) {
  const kiln::SharedAddress slot = kiln::shared_address(shared.ring) + turn.slot * slot_bytes;
  const Ray* rays = shared.rays + stage * stage_size + threadIdx.x % 4 * 2;
  const Ray first = rays[0];
  const Ray second = rays[1];
  Window windows[patches_per_team];
#pragma unroll
  for (int i = 0; i < patches_per_team; ++i) {
    windows[i] = {kiln::same_in_warp(shared.windows[stage][first_patch + i].bits)};
  }
  shared.filled[turn.slot].wait(turn.lap);
#pragma unroll
  for (int i = 0; i < patches_per_team; ++i) {
    const uint32_t a = first.at(pixel.x, pixel.y + i * patch_side) - windows[i].position();
    const uint32_t b = second.at(pixel.x, pixel.y + i * patch_side) - windows[i].position();
    const PixelWeights pixels[2] = {{a, b},
                                    {a + second_pixel_y * first.per_y, b + second_pixel_y * second.per_y}};
    multiply_window(sums[i], pixels, slot + windows[i].first() * bin_bytes, windows[i].pairs());
  }
  arrive(shared.drained[turn.slot]);
}

__device__ __forceinline__ void write_sums(Sums (&sums)[patches_per_team], const Batch& batch, int group,
                                           int x, int y) {
#pragma unroll
  for (Sums& patch : sums) patch.release();
#pragma unroll
  for (int k = 0; k < slices / 4; ++k) {
    const SliceWriter<storage> writer(batch, group * slices + k / 2 * 8 + threadIdx.x % 4 * 2 + k % 2);
#pragma unroll
    for (int i = 0; i < 2 * patches_per_team; ++i) {
      writer.write(x, y + i / 2 * patch_side + i % 2 * second_pixel_y,
                   sums[i / 2].total(k / 2 * 4 + i % 2 * 2 + k % 2));
    }
  }
}

__device__ __forceinline__ void sum_stages(const Batch& batch, int group, int stages, int2 corner,
                                           Shared& shared) {
  const int first_patch = kiln::same_in_warp(threadIdx.x / team_size) * patches_per_team;
  const int2 patch = patch_corner(first_patch);
  const int2 pixel = make_int2(patch.x + pixel_in_patch().x, patch.y + pixel_in_patch().y);
  Sums sums[patches_per_team] = {};
  Turn turn;
#pragma unroll 1
  for (int stage = 0; stage < stages; ++stage, turn.advance())
    add_stage(sums, shared, stage, turn, first_patch, pixel);
  write_sums(sums, batch, group, corner.x + pixel.x, corner.y + pixel.y);
}

extern "C" __global__ void __launch_bounds__(threads, 1) backproject(Batch batch) {
  extern __shared__ __align__(1024) unsigned char shared_bytes[];
  Shared& shared = *reinterpret_cast<Shared*>(shared_bytes);
  const int group = blockIdx.y;
  const int stages = batch.projection_count / stage_size;
  const int2 corner = tile_corner(batch.size);
  if (is_masked(batch, corner.x, corner.y, tile_x, tile_y)) return;

  // A window may end on a bin that no copy has filled. Its weight is zero, but it must not hold a NaN.
  for (int i = threadIdx.x; i < slots * slot_bytes / 16; i += threads)
    reinterpret_cast<uint4*>(shared.ring)[i] = {};
  if (threadIdx.x < slots) {
    shared.filled[threadIdx.x].initialize(loading_threads / threads_per_arrival);
    shared.drained[threadIdx.x].initialize(summing_threads / threads_per_arrival);
  }
  find_rays(batch, group, corner, shared);
  Product::publish_operands();
  __syncthreads();
  find_windows(stages, shared);
  __syncthreads();

  if (kiln::same_in_warp(threadIdx.x) >= summing_threads) {
    become_loader();
    load_stages(batch, group, stages, shared);
  } else {
    become_summer<summing_threads>();
    sum_stages(batch, group, stages, corner, shared);
  }
}
