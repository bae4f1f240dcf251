// The tables that tell the forward projectors which projections share a tile, and how far they go together.
#pragma once

#include <vector>

#include "kernels/project/casting.cuh"

namespace kiln::tomo {

struct TileShape {
  int bins = 0;
  int views = 0;
  /// The pixels of a line that a tile may touch, and the most lines in its strip; 0 where there is no limit.
  int pixels = 0;
  int lines = 0;
};

struct FanTable {
  std::vector<::tomo::View> views;
  std::vector<::tomo::Fan> fans;  ///< Those with the most strips first.
  std::vector<int> fans_in_strip;
  int tiles = 0;  ///< Across a strip, for the fan that needs most.
};

FanTable make_fan_table(const std::vector<double>& radians, int size, const TileShape& tile);

}  // namespace kiln::tomo
