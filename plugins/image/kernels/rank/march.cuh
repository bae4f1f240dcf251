// A block's share of the work of a network: a tile of rows and columns, which it follows through some planes.
#pragma once

#include "keys.cuh"

namespace image::ranks {

constexpr int window_z = WINDOW_Z, window_y = WINDOW_Y, window_x = WINDOW_X;
constexpr int patch_z = PATCH_Z, patch_y = PATCH_Y, patch_x = PATCH_X;

/// The network gives nothing of use until it has seen a whole window.
constexpr int warm_up = (window_z + patch_z - 2) / patch_z * patch_z;

struct March {
  Index item, row, column;  ///< The tile's corner among the outputs.
  Index begin, end;         ///< Its planes.

  __device__ March(const Extent& planes, const Extent& rows, const Extent& columns, int height, int width) {
    const unsigned across = pieces(columns.out_count, width);
    const unsigned down = pieces(rows.out_count, height);
    column = Index(blockIdx.x % across) * width;
    row = Index(blockIdx.x / across % down) * height;
    item = blockIdx.x / across / down;
    const Index depth = pieces(planes.out_count, gridDim.y * patch_z) * patch_z;
    begin = blockIdx.y * depth;
    end = lower<Index>(begin + depth, planes.out_count);
  }
};

}  // namespace image::ranks
