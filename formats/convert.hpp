#pragma once

#include <string_view>

#include "kiln/array.hpp"

namespace kiln::formats {

/// Every conversion is offered but that from complex to real.
bool can_convert(DType from, DType to);

/// Fills `to` from as many elements of `from`. Fractions round to the nearest integer, ties to even. A value
/// that an integer type cannot hold is refused in a message that begins with `source`.
void convert(const ArrayView& from, const ArrayView& to, std::string_view source);

/// Reverses the byte order of every number.
void swap_bytes(const ArrayView& view);

}  // namespace kiln::formats
