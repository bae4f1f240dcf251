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

/// Rows are made as they are asked for, since fresh memory for them all would take longer than that does.
class Table {
 public:
  /// Both must outlive it.
  Table(const std::vector<Piece>& pieces, const TableLayout& layout);

  [[nodiscard]] std::int64_t rows() const { return rows_; }
  void copy_to(double* cells) const;
  /// `name` is the file that the user asked for. Its ending chooses the separator.
  void write(const std::filesystem::path& staged, const std::filesystem::path& name) const;

 private:
  /// Calls `take(label, cells)`. The first cell holds only 53 bits of the label.
  template <class Take>
  void for_each_row(const Take& take) const;

  const TableLayout& layout_;
  std::vector<std::pair<Number, const Piece*>> order_;
  std::int64_t rows_ = 0;
};

}  // namespace kiln::image::regions
