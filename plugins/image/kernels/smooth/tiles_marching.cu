// Threads load their bands straight into registers, a plane ahead, whatever the rows' alignment.
#include "planes.cuh"

constexpr int ahead = AHEAD;

struct Shared {
  Exchange exchange;
  Quad<int> source_rows[bands][(band_reach + 3) / 4];
  int row_bytes;  // Read anew for each plane, it is not widened ahead, and an address is one instruction.
};

class Loader {
 public:
  __device__ __forceinline__ Loader(const Sample* samples, const Box& box, const Tile& tile, Border border,
                                    Real cval, Shared& shared)
      : box_(box),
        tile_(tile),
        border_(border),
        cval_(cval),
        shared_(shared),
        plane_(static_cast<long long>(box.y.size) * box.x.size),
        volume_(samples + tile.volume * box.z.size * plane_),
        source_column_(source_of<taps_x>(tile.x + band_.column, box.x, border)) {
    for (int k = threadIdx.x; k < bands * band_reach; k += threads) {
      const int band = k / band_reach;
      const int row = k % band_reach;
      shared.source_rows[band][row / 4].of[row % 4] =
          source_of<taps_y>(tile.y + band * band_rows + row, box.y, border);
    }
    if (threadIdx.x == 0) shared.row_bytes = box.x.size * sizeof(Sample);
    __syncthreads();
    if (band_.exists()) load(0);
  }

  __device__ __forceinline__ void read(int, Real (&values)[band_reach]) const {
#pragma unroll
    for (int k = 0; k < band_reach; ++k) {
      const bool is_outside = pads && (shared_.source_rows[band_.index][k / 4].of[k % 4] < 0 || is_padding_);
      values[k] = is_outside ? cval_ : static_cast<Real>(samples_[k]);
    }
  }

  __device__ __forceinline__ void before_barrier(int step) {
    if (!LATE && band_.exists() && step + 1 < tile_.steps()) load(step + 1);
  }

  // Each thread prefetches the samples at its quads' places.
  __device__ __forceinline__ void after_barrier(int step) {
    if (LATE && band_.exists() && step + 1 < tile_.steps()) load(step + 1);
    const int z = box_.z.first + tile_.z - taps_z / 2 + step + 1 + ahead;
    const int y = tile_.y + threadIdx.x / quads_across;
    const int x = tile_.x + threadIdx.x % quads_across * 4;
    const bool prefetches =
        ahead > 0 && z >= 0 && z < box_.z.size && step + 1 + ahead < tile_.steps() && x < box_.x.count;
#pragma unroll
    for (int q = 0; q < quads; ++q) {
      const long long row = box_.y.first + y + q * quad_spacing;
      if (prefetches && y + q * quad_spacing < box_.y.count)
        kiln::prefetch(volume_ + (row * box_.x.size + box_.x.first + x) + z * plane_);
    }
  }

 private:
  __device__ __forceinline__ void load(int step) {
    const int z = source_of<taps_z>(tile_.z + step, box_.z, border_);
    is_padding_ = pads && (z < 0 || source_column_ < 0);
    if (is_padding_) return;
    const char* top = reinterpret_cast<const char*>(volume_ + z * plane_ + source_column_);
    const int row_bytes = shared_.row_bytes;
#pragma unroll
    for (int first = 0; first < band_reach; first += 4) {
      const Quad<int> rows = shared_.source_rows[band_.index][first / 4];
#pragma unroll
      for (int k = 0; k < 4 && first + k < band_reach; ++k) {
        const int row = pads ? max(rows.of[k], 0) : rows.of[k];
        samples_[first + k] = *reinterpret_cast<const Sample*>(top + int64_t{row} * row_bytes);
      }
    }
  }

  const Box& box_;
  const Tile& tile_;
  Border border_;
  Real cval_;
  Shared& shared_;
  Band band_;
  long long plane_;
  const Sample* volume_;
  int source_column_;
  bool is_padding_;
  Sample samples_[band_reach];
};

extern "C" __global__ void __launch_bounds__(threads, RESIDENT)
    filter_marching(const Sample* __restrict__ samples, Result* __restrict__ results, const Box box,
                    const Border border, const Real cval, const __grid_constant__ Weights z_head,
                    const __grid_constant__ Weights z_tail, const __grid_constant__ Weights y_head,
                    const __grid_constant__ Weights y_tail, const __grid_constant__ Weights x_head,
                    const __grid_constant__ Weights x_tail) {
  extern __shared__ Shared memory[];
  const Tile tile(box);
  if (tile.planes <= 0) return;
  Loader loader(samples, box, tile, border, cval, memory[0]);
  march(loader, results, box, tile, {z_head, z_tail}, {y_head, y_tail}, {x_head, x_tail}, memory[0].exchange);
}
