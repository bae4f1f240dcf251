// What a header claims is checked before anything is allocated for it.
#pragma once

#include <cstddef>
#include <string>

#include "kiln/array.hpp"

namespace kiln::formats {

/// Deflate shrinks nothing by more than this.
inline constexpr std::size_t best_deflate_ratio = 1032;

/// Refuses, as a fault of the file `name`, more axes than NumPy allows and sizes that no array can have.
void check_shape(const std::string& name, const Shape& shape);

}  // namespace kiln::formats
