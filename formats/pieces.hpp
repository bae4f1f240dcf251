// Walking over parts of arrays, and sharing that work among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "kiln/array.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {

using kiln::copy_overlap;
using kiln::for_each_run;

/// All of an array that lies at `data`.
ArrayView whole_view(void* data, DType dtype, const Shape& shape);

/// Cuts `part` into pieces that follow each other in memory. Each is about as large as a core's cache, unless
/// that would divide one of the blocks, of shape `block`, that tile the whole array.
std::vector<ArrayView> cut_into_pieces(const ArrayView& part, const Shape& block);

/// Calls `work` for each index below `count` on a few threads, and passes on the first exception.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace kiln::formats
