#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "device/device.hpp"
#include "kiln/array.hpp"

namespace kiln {

/// The bytes that these lists take in a `RaggedBuffer`, offsets included.
std::size_t ragged_bytes(std::size_t row_bytes, std::int64_t lists, std::int64_t rows);

/// Whether the offsets, which must be in host memory, run from 0 to the number of rows and never fall.
bool has_sound_offsets(const RaggedView& lists);

/// Memory for some lists of a ragged array. It grows on demand, and never shrinks.
class RaggedBuffer {
 public:
  using Allocate = std::function<Buffer(std::size_t bytes)>;

  /// Headroom takes it past `planned_bytes` only once its content has gone past them.
  RaggedBuffer(std::size_t row_bytes, std::size_t planned_bytes, Allocate allocate);

  /// Makes room for new content.
  const RaggedView& resize(std::int64_t lists, std::int64_t rows);
  /// Makes room for more, and keeps the rows, which lie on the stream's device. Offsets are lost.
  const RaggedView& extend(std::int64_t lists, std::int64_t rows, Stream& stream);

  [[nodiscard]] const RaggedView& view() const { return view_; }
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }
  [[nodiscard]] std::size_t planned_bytes() const { return planned_bytes_; }
  /// From the first row to the last offset.
  [[nodiscard]] std::size_t bytes() const { return ragged_bytes(row_bytes_, view_.lists, view_.rows); }

 private:
  [[nodiscard]] Buffer allocate_with_headroom(std::size_t bytes) const;

  std::size_t row_bytes_;
  std::size_t planned_bytes_;
  Allocate allocate_;
  Buffer memory_;
  RaggedView view_;
};

}  // namespace kiln
