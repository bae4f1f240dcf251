#pragma once

#include <algorithm>
#include <kiln/task.hpp>
#include <vector>

#include "formats/convert.hpp"
#include "kiln/parts.hpp"

namespace kiln::eikonal {

/// Calls `visit(index, value)` for the elements of a real array on the device, until it returns false.
template <class Visit>
void visit_values(Context& context, const ArrayView& array, Visit visit) {
  constexpr std::int64_t piece = 1 << 18;
  const std::size_t width = size_of(array.dtype);
  std::vector<std::byte> raw(std::min(piece, array.elements()) * width);
  std::vector<double> values;
  for (std::int64_t first = 0; first < array.elements(); first += piece) {
    const Shape count = {std::min(piece, array.elements() - first)};
    values.resize(count[0]);
    context.download(raw.data(), array.as<std::byte>() + first * width, count[0] * width);
    formats::convert(whole_view(raw.data(), array.dtype, count),
                     whole_view(values.data(), DType::float64, count), "an image");
    for (std::int64_t i = 0; i < count[0]; ++i) {
      if (!visit(first + i, values[i])) return;
    }
  }
}

}  // namespace kiln::eikonal
