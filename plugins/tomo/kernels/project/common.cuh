// Where every forward projector finds its pixels and leaves its sums.
#pragma once

#include "../backproject/common.cuh"
#include "casting.cuh"

namespace tomo {

__device__ inline int staged_side(const Casting& casting) { return casting.size + 2 * image_border; }

/// The index of a pixel among those of all staged images.
__device__ inline long long staged_pixel(const Casting& casting, int image, int row, int column) {
  const long long side = staged_side(casting);
  return (image * side + row + image_border) * side + column + image_border;
}

// A block's place: grids are (fans of a bunch x tiles, bunches, groups).
__device__ inline int fan_of_block() { return blockIdx.y * fans_in_bunch + blockIdx.x % fans_in_bunch; }
__device__ inline int tile_of_block() { return blockIdx.x / fans_in_bunch; }

/// Where one lane's sums go.
class alignas(16) RowWriter {
 public:
  RowWriter() = default;
  __device__ RowWriter(const Casting& casting, int lane, Storage storage) {
    const Lane place = casting.lanes[lane];
    row_start_ = static_cast<long long>(place.row) * casting.columns;
    shift_ = place.row < 0 ? INT_MIN / 2 : place.shift;  // An empty lane has no bin on the detector.
    gain_ = storage == Storage::float32 || place.row < 0 ? 1 : 1 / half_scale(casting.peaks[place.row]);
  }

  __device__ static long long start_of(const Casting& casting, const View& view) {
    return static_cast<long long>(view.source) * casting.rows * casting.columns;
  }

  /// No other thread adds to this sample. The atomic operation only spares this one the wait for a load.
  __device__ void add(const Casting& casting, long long start, int bin, float sum) const {
    const unsigned column = bin + shift_;
    if (column < static_cast<unsigned>(casting.columns))
      atomicAdd(casting.sinogram + start + (row_start_ + column), sum * gain_);
  }

 private:
  long long row_start_;
  int shift_;
  float gain_;
};

}  // namespace tomo
