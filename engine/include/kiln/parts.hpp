// Walking over parts of arrays that lie in host memory, and sharing that work among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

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

/// All of an array that lies at `data`.
ArrayView whole_view(void* data, DType dtype, const Shape& shape);

/// Cuts `part` into pieces that follow each other in memory. Each is about as large as a core's cache, unless
/// that would divide one of the blocks, of shape `block`, that tile the whole array.
std::vector<ArrayView> cut_into_pieces(const ArrayView& part, const Shape& block);

/// Calls `work` for each index below `count` on a few threads, and passes on the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace kiln
