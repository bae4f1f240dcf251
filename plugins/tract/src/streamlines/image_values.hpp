#pragma once

#include <algorithm>
#include <cstddef>
#include <kiln/array.hpp>
#include <vector>

#include "formats/convert.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract {

/// Calls `visit(index, value)` for each element of a real image in host memory that is neither zero nor NaN.
template <class Visit>
void for_each_marked(const ArrayView& image, Visit visit) {
  constexpr std::int64_t piece = 1 << 14;
  const std::int64_t elements = image.elements();
  std::vector<double> values(piece);
  for (std::int64_t first = 0; first < elements; first += piece) {
    const std::int64_t count = std::min(piece, elements - first);
    formats::convert(whole_view(image.as<std::byte>() + first * size_of(image.dtype), image.dtype, {count}),
                     whole_view(values.data(), DType::float64, {count}), "an image");
    for (std::int64_t i = 0; i < count; ++i) {
      if (values[i] > 0 || values[i] < 0) visit(first + i, values[i]);
    }
  }
}

}  // namespace kiln::tract
