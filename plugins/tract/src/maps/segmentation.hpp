// Thresholds and binary images, on the host.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace kiln::tract {

struct ClassMeans {
  double dark = 0;
  double bright = 0;
};

/// Otsu's method, which parts values that are not negative into two classes. Equal values are all bright.
ClassMeans otsu_classes(const std::vector<float>& values);

/// Voxels are neighbours if they share a face.
struct BinaryImage {
  std::array<std::int64_t, 3> shape;
  std::vector<std::uint8_t> voxels;  ///< 0 or 1, in C order.

  void keep_largest_piece();
  /// Adds the neighbours.
  void grow();
  /// Adds what cannot be reached from the image's faces.
  void fill_holes();
};

}  // namespace kiln::tract
