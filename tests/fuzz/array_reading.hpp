#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "formats/array_reader.hpp"
#include "fuzz/harness.hpp"
#include "kiln/parts.hpp"

namespace kiln::fuzz {

/// Reads a small array whole, and the last corner of any.
inline void read_some(const formats::ArrayReader& reader) {
  const ArraySpec& spec = reader.spec();
  for (const formats::StreamAxis& entry : reader.stream_axes())
    require(entry.axis < spec.rank() && entry.granule > 0, "an array streams along its own axes");
  const auto read = [&](ArrayView part) {
    std::vector<std::byte> bytes(part.bytes());
    part.data = bytes.data();
    reader.read(part);
  };

  ArrayView part = whole_view(nullptr, spec.dtype, spec.shape());
  if (spec.elements() <= 1 << 14) read(part);
  for (int axis = 0; axis < spec.rank(); ++axis) {
    part.shape[axis] = std::min<std::int64_t>(part.shape[axis], axis < 8 ? 2 : 1);
    part.offset[axis] = spec.axes[axis].size - part.shape[axis];
  }
  read(part);
}

}  // namespace kiln::fuzz
