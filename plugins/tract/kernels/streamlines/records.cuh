// What the steps that take streamlines share with their kernels. Host code includes this file too.
#pragma once

#include "../common/grid_map.cuh"

namespace tract {

/// Lengths are summed as whole numbers of this unit, so that no sum depends on its order.
constexpr float length_units_per_mm = 1 << 24;

/// Why a streamline is kept or rejected. The first reason that applies counts.
enum Verdict : unsigned char { accepted, too_short, too_long, excluded, not_included, verdict_kinds };

/// Up to 32 regions on one grid, as one bit each in every voxel. With no `bits`, there are none.
struct Regions {
  const unsigned* bits;
  unsigned all;  ///< The bits in use.
  GridMap map;
};

/// A label image whose labels are numbered from 1, in rising order. Zero is no node.
struct NodeImage {
  const unsigned short* nodes;
  GridMap map;
  float axes[3][3];  ///< The step in the world from a voxel to the next, along each axis of the grid.
  float reach[3];    ///< The search radius in voxels, along each axis.
  float radius;
};

/// What is summed over the streamlines between two nodes. Edges form a triangle: a <= b is at b (b + 1) / 2 +
/// a.
struct Edge {
  unsigned long long streamlines;
  unsigned long long length;
};

/// A box in the world, cut into cubes. Each projection looks along one axis, and holds the other two in C
/// order.
struct Canvas {
  float corner[3];
  float pixels_per_mm;
  int size[3];
  int first_pixel[3];  ///< Of the projection along each axis.
};

/// Sums of colour. Red and green share a word, which saves a third of the atomic additions.
struct Ink {
  unsigned long long red_and_green;  ///< Red in the lower half.
  unsigned long long blue;
};

}  // namespace tract
