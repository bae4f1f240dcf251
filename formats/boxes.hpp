// Boxes in an array. Where only a box is meant, its view has no data.
#pragma once

#include <functional>
#include <optional>

#include "kiln/array.hpp"

namespace kiln::formats {

/// Null if they have no element in common.
std::optional<ArrayView> common_box(const ArrayView& first, const ArrayView& second);

/// With its offset counted from `origin`.
ArrayView relative_to(ArrayView view, const Shape& origin);

/// Lets `fill` write the elements of `part` that lie in `box`, if there are any: in place if they are
/// neighbours there, and otherwise in a buffer.
void fill_overlap(const ArrayView& box, const ArrayView& part,
                  const std::function<void(const ArrayView&)>& fill);

}  // namespace kiln::formats
