// Planes of a tile and its halo are copied to shared memory in chunks of 16 bytes, several steps ahead and
// behind the arithmetic. That needs aligned rows; others are copied sample by sample, which is slow.
#include <kiln/device/async_copy.cuh>

#include "planes.cuh"

constexpr int stages = STAGES;
constexpr int chunk = 16 / sizeof(Sample);
constexpr int margin = (taps_x / 2 + chunk - 1) / chunk * chunk;
constexpr int staged_columns = tile_x + 2 * margin;
constexpr int chunks_across = staged_columns / chunk;
constexpr int chunks = halo_rows * chunks_across;
constexpr int copies = (chunks + threads - 1) / threads;

struct Shared {
  Exchange exchange;
  alignas(16) Sample staged[stages][bands * band_rows + taps_y - 1][staged_columns];
};

class Stager {
 public:
  __device__ __forceinline__ Stager(const Sample* samples, const Box& box, const Tile& tile, Border border,
                                    Real cval, Shared& shared)
      : box_(box),
        tile_(tile),
        border_(border),
        cval_(cval),
        shared_(shared),
        plane_(static_cast<long long>(box.y.size) * box.x.size),
        volume_(samples + tile.volume * box.z.size * plane_),
        is_aligned_(
            (reinterpret_cast<uintptr_t>(samples) / sizeof(Sample) | box.x.size | box.x.first) % chunk == 0 &&
            plane_ <= INT_MAX / sizeof(Sample)) {
    // Chunks beyond the edge are left out, since what they stand for is in the tile, unless it wraps around.
    const int left = box.x.first + tile.x - margin;
    const Border along_row = border == Border::wrap ? border : Border::constant;
#pragma unroll
    for (int k = 0; k < copies; ++k) {
      const int index = k * threads + threadIdx.x;
      const int y = source_of<taps_y>(tile.y + index / chunks_across, box.y, border);
      const int x = image::index_within(left + index % chunks_across * chunk, box.x.size, along_row);
      const bool is_wanted = is_aligned_ && index < chunks && y >= 0 && x >= 0;
      offsets_[k] = is_wanted ? (y * box.x.size + x) * int{sizeof(Sample)} : -1;
    }
    const Band band;
    const int x = source_of<taps_x>(tile.x + band.column, box.x, border);
    const int column =
        is_aligned_ && border != Border::wrap ? max(x - left, 0) : band.column + margin - taps_x / 2;
    top_ = band.index * band_rows * staged_columns + min(column, staged_columns - 1);
    const int first_row = box.y.first + tile.y + band.index * band_rows - taps_y / 2;
    inside_begin_ = -first_row;
    inside_end_ = x < 0 ? 0 : box.y.size - first_row;

#pragma unroll 1
    for (int step = 0; step < stages; ++step) copy(step, step);
    kiln::wait_for_copies<stages - 1>();
    __syncthreads();
  }

  __device__ __forceinline__ void read(int step, Real (&values)[band_reach]) const {
    const Sample* top = shared_.staged[stage_][0] + top_;
    const bool is_padding = pads && source_of<taps_z>(tile_.z + step, box_.z, border_) < 0;
    const int end = is_padding ? 0 : inside_end_;
#pragma unroll
    for (int k = 0; k < band_reach; ++k)
      values[k] =
          pads && (k < inside_begin_ || k >= end) ? cval_ : static_cast<Real>(top[k * staged_columns]);
  }

  __device__ __forceinline__ void before_barrier(int) const { kiln::wait_for_copies<stages - 2>(); }

  __device__ __forceinline__ void after_barrier(int step) {
    copy(step + stages, stage_);
    stage_ = stage_ + 1 == stages ? 0 : stage_ + 1;
  }

 private:
  __device__ __forceinline__ void copy(int step, int stage) const {
    const int z = source_of<taps_z>(tile_.z + step, box_.z, border_);
    const bool is_wanted = step < tile_.steps() && (!pads || z >= 0);
    const Sample* plane = volume_ + z * plane_;
    const kiln::SharedAddress to = kiln::shared_address(shared_.staged[stage]) + 16 * threadIdx.x;
#pragma unroll
    for (int k = 0; k < copies; ++k) {
      const char* from = reinterpret_cast<const char*>(plane) + static_cast<unsigned>(offsets_[k]);
      kiln::copy_16_async(to + 16 * k * threads, from, is_wanted && offsets_[k] >= 0);
    }
    kiln::commit_copies();
    if (!is_aligned_ && is_wanted) copy_samples(plane, stage);
  }

  __device__ __forceinline__ void copy_samples(const Sample* plane, int stage) const {
#pragma unroll 1
    for (int index = threadIdx.x; index < halo_rows * halo_columns; index += threads) {
      const int row = index / halo_columns;
      const int column = index % halo_columns;
      const long long y = source_of<taps_y>(tile_.y + row, box_.y, border_);
      const int x = source_of<taps_x>(tile_.x + column, box_.x, border_);
      if (y >= 0 && x >= 0)
        shared_.staged[stage][row][column + margin - taps_x / 2] = plane[y * box_.x.size + x];
    }
  }

  const Box& box_;
  const Tile& tile_;
  Border border_;
  Real cval_;
  Shared& shared_;
  long long plane_;
  const Sample* volume_;
  bool is_aligned_;
  int offsets_[copies];  // Of this thread's chunks in a plane, in bytes; -1 for none.
  int top_;              // Of its band, in a stage.
  int inside_begin_;     // The band's rows that are not padding.
  int inside_end_;
  int stage_ = 0;
};

extern "C" __global__ void __launch_bounds__(threads, RESIDENT)
    filter_staged(const Sample* __restrict__ samples, Result* __restrict__ results, const Box box,
                  const Border border, const Real cval, const __grid_constant__ Weights z_head,
                  const __grid_constant__ Weights z_tail, const __grid_constant__ Weights y_head,
                  const __grid_constant__ Weights y_tail, const __grid_constant__ Weights x_head,
                  const __grid_constant__ Weights x_tail) {
  extern __shared__ Shared memory[];
  const Tile tile(box);
  if (tile.planes <= 0) return;
  Stager stager(samples, box, tile, border, cval, memory[0]);
  march(stager, results, box, tile, {z_head, z_tail}, {y_head, y_tail}, {x_head, x_tail}, memory[0].exchange);
}
