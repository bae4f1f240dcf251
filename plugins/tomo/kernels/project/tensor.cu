// Forward projection as a banded matrix product on tensor cores. docs/iterative.md explains the scheme.
#include "tensor_tile.cuh"

using namespace tomo;

constexpr int burst = BURST;

/// One of the two rays that a thread has in a patch.
struct Ray {
  float start;
  float drift;
  float steepness;
};

__device__ inline int bin_in_tile(int patch) { return first_bin_of(patch) + threadIdx.x % 32 / 4 % patch_bins; }
__device__ inline int view_in_tile(int patch, int ray) {
  return first_view_of(patch) + (threadIdx.x % team_size / 32 * 16 + ray * 8 + threadIdx.x % 32 / 4) / patch_bins;
}

/// Adds `Count` pairs of pixels. `distances` are the bins from each ray to the first pixel of each of this
/// thread's two lines; they move on with `pixels`.
template <int Count>
__device__ __forceinline__ void multiply(Sums& sums, const Ray (&rays)[2], float (&distances)[2][2],
                                         kiln::SharedAddress& pixels) {
  uint32_t left[is_split ? 2 * Count : Count][4];
#pragma unroll
  for (int i = 0; i < 4 * Count; ++i) {
    float weights[2];
#pragma unroll
    for (int line = 0; line < 2; ++line) {
      weights[line] = __saturatef(1 - fabsf(distances[i % 2][line]));
      distances[i % 2][line] += rays[i % 2].steepness;
    }
    const kiln::Half2 high(weights[0], weights[1]);
    left[i / 4][i % 4] = high.bits;
    if constexpr (is_split) {
      const float2 held = high.to_float2();
      left[Count + i / 4][i % 4] = kiln::Half2(weights[0] - held.x, weights[1] - held.y).bits;
    }
  }
  start_products<Count>(sums, left, pixels, 0);
  Product::wait();
  pixels += Count * 2 * pixel_bytes;
}

__device__ __forceinline__ void add_stage(Sums (&sums)[patches_per_team], const Ray (&rays)[patches_per_team][2],
                                          const Spine& spine, Shared& shared, int stage, Turn turn,
                                          int first_patch) {
  const float top = spine.line_of(stage) + static_cast<int>(threadIdx.x % 4 * 2);
  const float lags[2] = {spine.lag(top), spine.lag(top + 1)};
  const int first_held = shared.of_stage[stage].first;
  shared.filled[turn.slot].wait(turn.lap);
#pragma unroll
  for (int i = 0; i < patches_per_team; ++i) {
    const Window window = shared.of_patch[stage][first_patch + i];
    float distances[2][2];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      const Ray& ray = rays[i][k / 2];
      const float crossing = fmaf(top + k % 2, ray.drift, ray.start) + lags[k % 2];
      distances[k / 2][k % 2] = __fmul_rn(window.first - crossing, ray.steepness);
    }
    kiln::SharedAddress pixels = kiln::same_in_warp(kiln::shared_address(shared.ring) + turn.slot * slot_bytes +
                                                    (window.first - first_held) * pixel_bytes);
    int pairs = kiln::same_in_warp(window.end - window.first) / 2;
#pragma unroll 1
    for (; pairs >= burst; pairs -= burst) multiply<burst>(sums[i], rays[i], distances, pixels);
    if constexpr (burst > 1) {
#pragma unroll 1
      for (; pairs > 0; --pairs) multiply<1>(sums[i], rays[i], distances, pixels);
    }
  }
  arrive(shared.drained[turn.slot]);
}

__device__ __forceinline__ void write_sums(Sums& sums, const Casting& casting, const Shared& shared, int patch) {
  sums.release();
#pragma unroll
  for (int ray = 0; ray < 2; ++ray) {
    const Comb comb = shared.combs[view_in_tile(patch, ray)];
    if (bin_in_tile(patch) >= comb.bins) continue;
#pragma unroll
    for (int k = 0; k < slices / 4; ++k) {
      const RowWriter writer = shared.writers[k / 2 * 8 + threadIdx.x % 4 * 2 + k % 2];
      writer.add(casting, comb.sinogram_start, comb.first_bin + bin_in_tile(patch),
                 sums.total(k / 2 * 4 + ray * 2 + k % 2));
    }
  }
}

__device__ __forceinline__ void sum_stages(const Casting& casting, const Spine& spine, Shared& shared) {
  const int first_patch = kiln::same_in_warp(threadIdx.x / team_size) * patches_per_team;
  Ray rays[patches_per_team][2];
#pragma unroll
  for (int i = 0; i < 2 * patches_per_team; ++i) {
    const int patch = first_patch + i / 2;
    const Comb& comb = shared.combs[view_in_tile(patch, i % 2)];
    rays[i / 2][i % 2] = {fmaf(bin_in_tile(patch), comb.pitch, comb.start), comb.drift, comb.steepness};
  }
  Sums sums[patches_per_team] = {};
  Turn turn;
  const int end_stage = kiln::same_in_warp(shared.end_stage);
#pragma unroll 1
  for (int stage = kiln::same_in_warp(shared.first_stage); stage < end_stage; ++stage, turn.advance())
    add_stage(sums, rays, spine, shared, stage, turn, first_patch);
#pragma unroll
  for (int i = 0; i < patches_per_team; ++i) write_sums(sums[i], casting, shared, first_patch + i);
}

extern "C" __global__ void __launch_bounds__(threads, 1) project(Casting casting) {
  extern __shared__ __align__(1024) unsigned char shared_bytes[];
  Shared& shared = *reinterpret_cast<Shared*>(shared_bytes);
  if (fan_of_block() >= casting.fan_count) return;
  const Fan fan = casting.fans[fan_of_block()];
  const Spine spine = find_spine(casting, fan);

  // The summing threads and the loading ones wait for their tables at the same time.
  const int loader = threadIdx.x - summing_threads;
  if (loader >= 0 && loader < slices) shared.writers[loader] = {casting, static_cast<int>(blockIdx.z) * slices + loader, storage};
  if (threadIdx.x < tile_views) shared.combs[threadIdx.x] = find_comb(casting, fan, spine, threadIdx.x);
  if (threadIdx.x < max_stages) shared.of_stage[threadIdx.x] = {INT_MAX / 2, INT_MIN / 2};
  if (threadIdx.x < slots) {
    shared.filled[threadIdx.x].initialize(loading_threads / threads_per_arrival);
    shared.drained[threadIdx.x].initialize(summing_threads / threads_per_arrival);
  }
  if (threadIdx.x == 0) {
    shared.first_stage = max_stages;
    shared.end_stage = 0;
  }
  if (!__syncthreads_or(threadIdx.x < tile_views && shared.combs[threadIdx.x].bins > 0)) return;
  find_windows(casting, fan, spine, shared);
  __syncthreads();
  if (shared.end_stage == 0) return;

  if (kiln::same_in_warp(threadIdx.x) >= summing_threads) {
    become_loader();
    load_stages(casting, fan, spine, shared);
  } else {
    become_summer<summing_threads>();
    sum_stages(casting, spine, shared);
  }
}
