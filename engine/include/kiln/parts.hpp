// Walking over parts of arrays that lie in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "kiln/array.hpp"

namespace kiln {

/// Steps the first `axes` entries of `index` through `shape` in C order. False after the last.
bool next_index(Shape& index, const Shape& shape, std::size_t axes);

/// Calls `visit(first, count)`, in order, for each run of elements of `part` that are neighbours in a
/// C-ordered array of shape `whole`. `first` counts the elements of that array.
void for_each_run(const Shape& whole, const ArrayView& part,
                  const std::function<void(std::int64_t first, std::int64_t count)>& visit);

/// Copies the elements that two parts of one array have in common.
void copy_overlap(const ArrayView& from, const ArrayView& to);

}  // namespace kiln
