#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kiln/array.hpp"

namespace kiln::formats {

/// An axis along which an array can be read slab by slab at about the cost of reading it once.
struct StreamAxis {
  int axis = 0;
  std::int64_t granule = 1;  ///< Slabs should be a multiple of this many items.

  bool operator==(const StreamAxis&) const = default;
};

/// The stream axes, best first, of a C-ordered array that is decoded in blocks of this shape.
std::vector<StreamAxis> stream_axes_of(const Shape& shape, const Shape& block);

using Files = std::set<std::filesystem::path>;

/// An array in a file. Opening one checks its header; any number of threads may then read from it.
class ArrayReader {
 public:
  virtual ~ArrayReader() = default;

  /// For messages: the file, and the place in it where that matters.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const ArraySpec& spec() const { return spec_; }
  /// Every file that the array is read from or found through. Pass them to `Step::also_reads`.
  [[nodiscard]] const Files& files() const { return files_; }
  /// For whoever opens the array.
  void add_files(const Files& files);
  /// The shape of what is best read at once, such as a compressed chunk.
  [[nodiscard]] const Shape& block() const { return block_; }
  /// The best first. An axis is left out if slabs along it would decode the same blocks over and over.
  [[nodiscard]] virtual std::vector<StreamAxis> stream_axes() const;
  /// The granule of `axis`, if it is one of the stream axes.
  [[nodiscard]] std::optional<std::int64_t> granule(int axis) const;

  /// Fills `part`, which may be any box in the array, and converts to its type.
  void read(const ArrayView& part) const;
  /// The whole of a small, real array.
  [[nodiscard]] std::vector<double> read_numbers() const;

 protected:
  /// Axes that `block` leaves out have blocks of one item.
  ArrayReader(std::string name, ArraySpec spec, Shape block = {});

 private:
  /// Like `read`, for a piece that is not empty and has the file's type.
  virtual void read_piece(const ArrayView& piece) const = 0;

  std::string name_;
  ArraySpec spec_;
  Shape block_;
  Files files_;
};

}  // namespace kiln::formats
