#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/dtype.hpp"
#include "kiln/value.hpp"

namespace kiln {

using Shape = std::vector<std::int64_t>;

/// The indices from `begin` up to, but without, `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

struct Axis {
  std::string name;  ///< Empty where the file gives none.
  std::int64_t size = 0;
  std::optional<double> spacing = {};
  std::string unit = {};                 ///< Of the spacing and the coordinates.
  std::vector<double> coordinates = {};  ///< Empty, or one position for each index.
};

/// All that is known of an array before any work is done. Its elements lie in C order.
struct ArraySpec {
  DType dtype = DType::float32;
  std::vector<Axis> axes;
  std::optional<std::array<double, 16>> affine = {};  ///< From indices to world coordinates, row by row.
  Value::Map attributes = {};
  /// A run of lists, each of any number of rows. Axis 0 counts the items of work, each of which yields any
  /// number of lists; it may be a loose upper bound (see `Context::end_at`). The size of axis 1 is the rows
  /// that memory is planned for per item, and no limit. Further axes are the shape of a row.
  bool is_ragged = false;

  /// An array with unnamed axes.
  static ArraySpec of(DType dtype, const Shape& shape);

  [[nodiscard]] int rank() const { return static_cast<int>(axes.size()); }
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] std::int64_t elements() const;
  [[nodiscard]] std::size_t bytes() const;
  /// Of a ragged array.
  [[nodiscard]] std::size_t row_bytes() const;
  [[nodiscard]] std::optional<int> find_axis(std::string_view name) const;
  /// By its name or its index, which counts from the end if negative.
  [[nodiscard]] std::optional<int> resolve_axis(const Value& axis) const;
  /// For messages: "float32 (row: 2, column: 640)".
  [[nodiscard]] std::string to_string() const;
};

/// An array, or a run of indices along one of its axes, packed in C order in memory that someone else owns.
struct ArrayView {
  void* data = nullptr;
  DType dtype = DType::float32;
  Shape shape;   ///< Of what is in memory.
  Shape offset;  ///< The index in the whole array of the first element; zero except along a split axis.

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data);
  }
  [[nodiscard]] Range range(int axis) const { return {offset.at(axis), offset.at(axis) + shape.at(axis)}; }
  [[nodiscard]] std::int64_t elements() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// Some lists of a ragged array, with their rows packed one after the other in memory that someone else owns.
struct RaggedView {
  void* data = nullptr;
  /// List i has the rows from `offsets[i]` up to `offsets[i + 1]`. There are `lists + 1` entries, from 0 to
  /// `rows`, in the same kind of memory as `data`.
  std::int64_t* offsets = nullptr;
  std::int64_t lists = 0;
  std::int64_t rows = 0;

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data);
  }
};

/// The product of the sizes. Refuses negative sizes, and products that no memory could hold.
std::int64_t element_count(const Shape& shape);

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return (value + divisor - 1) / divisor;
}
constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace kiln
