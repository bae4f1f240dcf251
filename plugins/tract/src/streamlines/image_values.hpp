#pragma once

#include <kiln/array.hpp>

#include "formats/convert.hpp"

namespace kiln::tract {

/// Calls `visit(index, value)` for each element of a real image in host memory that is neither zero nor NaN.
template <class Visit>
void for_each_marked(const ArrayView& image, Visit visit) {
  formats::visit_values(image, [&](std::int64_t index, double value) {
    if (value > 0 || value < 0) visit(index, value);
    return true;
  });
}

}  // namespace kiln::tract
