#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "kiln/array.hpp"
#include "kiln/parts.hpp"
#include "kiln/task.hpp"

namespace kiln::formats {

/// Every conversion is offered but that from complex to real.
bool can_convert(DType from, DType to);

/// Fills `to` from as many elements of `from`. Fractions round to the nearest integer, ties to even. A value
/// that an integer type cannot hold is refused in a message that begins with `source`.
void convert(const ArrayView& from, const ArrayView& to, std::string_view source);

/// Reverses the byte order of every number.
void swap_bytes(const ArrayView& view);

/// Calls `visit(index, value)` for the elements of a real array, as doubles, until it returns false. The
/// array lies in host memory, or on the device of `device`.
template <class Visit>
void visit_values(const ArrayView& array, Visit visit, Context* device = nullptr) {
  // Small enough for a core's cache, or large enough to hide the wait for a download.
  const std::int64_t piece = device == nullptr ? 1 << 14 : 1 << 18;
  const std::int64_t elements = array.elements();
  const std::size_t width = size_of(array.dtype);
  std::vector<double> values(std::min(piece, elements));
  std::vector<std::byte> fetched(device == nullptr ? 0 : values.size() * width);
  for (std::int64_t first = 0; first < elements; first += piece) {
    const std::int64_t count = std::min(piece, elements - first);
    void* stored = array.as<std::byte>() + first * width;
    if (device != nullptr) device->download(fetched.data(), stored, count * width);
    convert(whole_view(device == nullptr ? stored : fetched.data(), array.dtype, {count}),
            whole_view(values.data(), DType::float64, {count}), "an array");
    for (std::int64_t i = 0; i < count; ++i) {
      if (!visit(first + i, values[i])) return;
    }
  }
}

}  // namespace kiln::formats
