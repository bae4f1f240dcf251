// Boxes in an array. Where only a box is meant, its view has no data.
#pragma once

#include <functional>
#include <optional>

#include "kiln/array.hpp"

namespace kiln::formats {

/// The chunks of an array that a box touches, in C order.
class ChunkGrid {
 public:
  ChunkGrid(const ArrayView& box, Shape chunk);

  [[nodiscard]] std::int64_t size() const { return element_count(counts_); }
  /// The index in the array of a chunk's first element.
  [[nodiscard]] Shape start(std::int64_t index) const;

 private:
  Shape chunk_;
  Shape first_;
  Shape counts_;
};

/// Null if they have no element in common.
std::optional<ArrayView> common_box(const ArrayView& first, const ArrayView& second);

/// With its offset counted from `origin`.
ArrayView relative_to(ArrayView view, const Shape& origin);

/// Lets `fill` write the elements of `part` that lie in `box`, if there are any: in place if they are
/// neighbours there, and otherwise in a buffer.
void fill_overlap(const ArrayView& box, const ArrayView& part,
                  const std::function<void(const ArrayView&)>& fill);

}  // namespace kiln::formats
