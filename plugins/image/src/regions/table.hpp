// The table of image.regions, made on the host from what the device found in each chunk.
#pragma once

#include <cstdint>
#include <filesystem>
#include <kiln/array.hpp>
#include <string>
#include <vector>

#include "kernels/regions/records.cuh"

namespace kiln::image::regions {

using namespace ::image::regions;

/// The share of a region that lies in one chunk.
struct Piece {
  Region region;
  std::int64_t first_plane;
};

struct TableLayout {
  Shape shape;
  double element_volume;
  bool has_image;

  [[nodiscard]] std::vector<std::string> columns() const;
};

struct Table {
  std::vector<std::string> columns;
  std::vector<Number> labels = {};  ///< Each row's; its first cell holds only 53 bits.
  std::vector<double> cells = {};

  static Table of(const std::vector<Piece>& pieces, const TableLayout& layout);
  /// `name` is the file that the user asked for. Its ending chooses the separator.
  void write(const std::filesystem::path& staged, const std::filesystem::path& name) const;
};

}  // namespace kiln::image::regions
