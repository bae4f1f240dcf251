// Where every forward projector finds its pixels and leaves its sums.
#pragma once

#include "../backproject/common.cuh"
#include "casting.cuh"

namespace tomo {

__device__ inline int line_pitch(const Casting& casting) { return line_gap + casting.size; }

/// The index of a pixel among all that are staged.
__device__ inline long long staged_pixel(const Casting& casting, int group, bool in_rows, int line,
                                         int pixel) {
  const long long image = 2 * group + (in_rows ? 0 : 1);
  return (image * (casting.size + stage_lines) + line) * line_pitch(casting) + line_gap + pixel;
}

/// The index of a ray among all that have sums.
__device__ inline long long summed_ray(const Casting& casting, int group, int view, int bin) {
  return (static_cast<long long>(group) * casting.view_count + view) * casting.bins + bin;
}

// A block's place: grids are (fans of a bunch x tiles, bunches, groups).
__device__ inline int fan_of_block() { return blockIdx.y * fans_in_bunch + blockIdx.x % fans_in_bunch; }
__device__ inline int tile_of_block() { return blockIdx.x / fans_in_bunch; }

}  // namespace tomo
