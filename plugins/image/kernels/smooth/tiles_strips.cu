// For filters along y and x alone. A block goes down a strip of a plane: it stages a few rows in shared
// memory, filters them along x, and adds them to the sums along y. The next rows' loads are under way
// meanwhile. The rows of all strips are shared out evenly among blocks that all run at once.
#include "marching.cuh"

constexpr int threads = tile_x / 4;
constexpr int loads = (halo_columns + threads - 1) / threads;

struct Shared {
  alignas(16) Real rows[2][tile_y][pitch];  // Batches of rows take turns.
  Quad<Result> passing[threads];
};

/// A thread's part of a batch of rows, on its way to shared memory.
struct Batch {
  int columns[loads];  // Offsets in a row, in bytes; negative for the constant.
  Sample samples[tile_y][loads];

  static __device__ __forceinline__ bool takes(int k) {
    return (k + 1) * threads <= halo_columns || k * threads + threadIdx.x < halo_columns;
  }

  __device__ __forceinline__ void load(const Sample* plane, int top, const Box& box, Border border) {
    const int first = box.y.first + top - taps_y / 2;
    int rows[tile_y];
#pragma unroll
    for (int row = 0; row < tile_y; ++row) rows[row] = first + row;
    if (first < 0 || first + tile_y > box.y.size) {
#pragma unroll
      for (int row = 0; row < tile_y; ++row) rows[row] = max(source_of<taps_y>(top + row, box.y, border), 0);
    }
    const unsigned row_bytes = box.x.size * sizeof(Sample);
#pragma unroll
    for (int row = 0; row < tile_y; ++row) {
      const char* from =
          reinterpret_cast<const char*>(plane) + static_cast<uint64_t>(unsigned(rows[row])) * row_bytes;
#pragma unroll
      for (int k = 0; k < loads; ++k) {
        const unsigned offset = pads ? max(columns[k], 0) : columns[k];
        if (takes(k)) samples[row][k] = *reinterpret_cast<const Sample*>(from + offset);
      }
    }
  }

  __device__ __forceinline__ void stage(Real (&rows)[tile_y][pitch], int top, const Box& box, Real scale,
                                        Real cval) const {
#pragma unroll
    for (int row = 0; row < tile_y; ++row) {
      const bool is_outside = pads && source_of<taps_y>(top + row, box.y, Border::constant) < 0;
#pragma unroll
      for (int k = 0; k < loads; ++k) {
        if (!takes(k)) continue;
        rows[row][k * threads + threadIdx.x] =
            is_outside || (pads && columns[k] < 0) ? cval : scale * static_cast<Real>(samples[row][k]);
      }
    }
  }
};

extern "C" __global__ void __launch_bounds__(threads, RESIDENT)
    filter_strips(const Sample* __restrict__ samples, Result* __restrict__ results, const Box box,
                  const Border border, const Real cval, const __grid_constant__ Weights z_head,
                  const __grid_constant__ Weights y_head, const __grid_constant__ Weights y_tail,
                  const __grid_constant__ Weights x_head, const __grid_constant__ Weights x_tail,
                  const long long all_rows) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  const int across = (box.x.count + tile_x - 1) / tile_x;
  const int warp_x = threadIdx.x / 32 * 128;
  const bool is_aligned = has_aligned_rows(results, box.x.count);
  const long long share = (all_rows + gridDim.x - 1) / gridDim.x;
  const long long end = min(all_rows, (blockIdx.x + 1) * share);

  for (long long next = blockIdx.x * share; next < end;) {
    const int top = next % box.y.count;
    const int left = next / box.y.count % across * tile_x;
    const long long plane = next / box.y.count / across;
    const int rows = min(end - next, static_cast<long long>(box.y.count - top));
    next += rows;
    const long long source_plane = plane / box.z.count * box.z.size + box.z.first + plane % box.z.count;
    const Sample* from = samples + source_plane * box.y.size * box.x.size;
    Result* to = results + (plane * box.y.count + top) * box.x.count + left + warp_x;
    const int columns = box.x.count - left - warp_x;
    const int steps = rows + taps_y - 1;

    Batch batch;
#pragma unroll
    for (int k = 0; k < loads; ++k)
      batch.columns[k] =
          source_of<taps_x>(left + k * threads + threadIdx.x, box.x, border) * int{sizeof(Sample)};
    batch.load(from, top, box, border);
    Sums<along_y> sums;
    __syncthreads();
#pragma unroll 1
    for (int step = 0, turn = 0; step < steps; turn ^= 1) {
      batch.stage(shared.rows[turn], top + step, box, z_head.of[0], cval);
      if (step + tile_y < steps) batch.load(from, top + step + tile_y, box, border);
      __syncthreads();
      const Real* row = shared.rows[turn][0] + 4 * threadIdx.x;
#pragma unroll 1
      for (const int last = min(step + tile_y, steps); step < last; ++step, row += pitch) {
        const Quad<Result> finished = sums.add({y_head, y_tail}, [&](int term) {
          return filter_quad(row, {x_head, x_tail}, term);
        });
        if (step < taps_y - 1) continue;
        store_quads<32>(to, columns, finished, is_aligned, shared.passing);
        to += box.x.count;
      }
    }
  }
}
