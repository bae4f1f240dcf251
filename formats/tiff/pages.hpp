// Finds and checks the images in a TIFF file, without decoding any.
#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "kiln/array.hpp"

namespace kiln::formats::tiff {

/// A page, or one sample of a page that stores its samples apart.
struct Plane {
  std::shared_ptr<const std::filesystem::path> file;
  std::uint64_t directory = 0;  ///< The offset of the page's tags.
  std::uint16_t sample = 0;
  std::optional<std::int64_t> flat_offset = {};  ///< Where the elements lie, if they need no decoding.
  std::endian byte_order = std::endian::native;
};

/// Planes of one type and shape.
struct Stack {
  ArraySpec plane;  ///< (row, column), or (row, column, sample).
  Shape leading;    ///< The sizes of the axes along which the planes are stacked.
  Shape block;      ///< The rows and columns that the largest strip or tile makes one decode together.
  std::vector<Plane> planes;

  /// Adds the planes of `more`, and refuses them by `name` if they differ from those so far.
  void append(const Stack& more, const std::string& name);
};

Stack scan_pages(const std::filesystem::path& path);

}  // namespace kiln::formats::tiff
