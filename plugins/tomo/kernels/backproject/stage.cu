// A block lays out one projection of one group as the back projectors read it: weighted, shifted and
// interleaved.
#include "common.cuh"

using namespace tomo;

constexpr int block = STAGE_THREADS;
constexpr int lanes = LANES;
constexpr Storage storage = Storage::STORAGE;

// A thread stores up to 16 bytes at once, so several may share a bin.
constexpr int widest = storage == Storage::float32 ? 4 : 8;
constexpr int lanes_at_once = lanes < widest ? lanes : widest;
constexpr int parts = lanes / lanes_at_once;
constexpr int threads_per_bin = block < parts ? 1 : parts;

template <class T>
__device__ inline void store_whole(T* to, const Pack<T, lanes_at_once>& pack) {
  if constexpr (sizeof pack == sizeof(uint4)) {
    uint4 bits;
    memcpy(&bits, &pack, sizeof bits);
    __stwb(reinterpret_cast<uint4*>(to), bits);  // NVRTC would split a plain store.
  } else {
    store(to, pack);
  }
}

__device__ inline void store_part(void* staged, long long bin, int first_lane,
                                  const Pack<float, lanes_at_once>& values) {
  if constexpr (storage == Storage::float32) {
    store_whole(static_cast<float*>(staged) + bin * lanes + first_lane, values);
  } else {
    Pack<kiln::Half, lanes_at_once> high;
    Pack<kiln::Half, lanes_at_once> remainder;
    for (int i = 0; i < lanes_at_once; ++i) {
      high.at[i] = kiln::Half(values.at[i]);
      remainder.at[i] = kiln::Half(values.at[i] - static_cast<float>(high.at[i]));
    }
    kiln::Half* to =
        static_cast<kiln::Half*>(staged) + bin * lanes * (storage == Storage::split ? 2 : 1) + first_lane;
    store_whole(to, high);
    if constexpr (storage == Storage::split) store_whole(to + lanes, remainder);
  }
}

extern "C" __global__ void __launch_bounds__(block)
    stage(Batch batch, const float* __restrict__ sinogram, unsigned long long* flaws, long long rows,
          int columns, long long counted_begin, long long counted_end) {
  const Projection projection = batch.projections[blockIdx.x];
  const long long line = static_cast<long long>(blockIdx.y) * batch.projection_count + blockIdx.x;
  int flaw_count = 0;
  for (int part = threadIdx.x % threads_per_bin; part < parts; part += threads_per_bin) {
    const float* sources[lanes_at_once];
    int shifts[lanes_at_once];
    float factors[lanes_at_once];
    int flaws_in_lane[lanes_at_once] = {};
    for (int i = 0; i < lanes_at_once; ++i) {
      const Lane lane = batch.lanes[blockIdx.y * lanes + part * lanes_at_once + i];
      const bool is_empty = lane.row < 0 || projection.source < 0;
      sources[i] = is_empty ? sinogram : sinogram + (projection.source * rows + lane.row) * columns;
      shifts[i] = is_empty ? columns : lane.shift;
      factors[i] = projection.weight;
      if (storage != Storage::float32 && !is_empty) factors[i] *= half_scale(batch.peaks[lane.row]);
    }
#pragma unroll 2
    for (int bin = threadIdx.x / threads_per_bin; bin < batch.bins; bin += block / threads_per_bin) {
      Pack<float, lanes_at_once> values;
      for (int i = 0; i < lanes_at_once; ++i) {
        const unsigned column = bin + shifts[i];
        const float sample = column < static_cast<unsigned>(columns) ? __ldg(sources[i] + column) : 0.0f;
        flaws_in_lane[i] += !usable(sample);
        values.at[i] = usable(sample) ? sample * factors[i] : 0.0f;
      }
      store_part(batch.staged, line * batch.bins + bin, part * lanes_at_once, values);
    }
    for (int i = 0; i < lanes_at_once; ++i) {
      if (flaws_in_lane[i] == 0) continue;
      const int row = batch.lanes[blockIdx.y * lanes + part * lanes_at_once + i].row;
      if (row >= counted_begin && row < counted_end) flaw_count += flaws_in_lane[i];
    }
  }
  tally(flaws, flaw_count);
}
