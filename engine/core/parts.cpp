#include "kiln/parts.hpp"

#include <algorithm>
#include <cstring>

namespace kiln {

bool next_index(Shape& index, const Shape& shape, std::size_t axes) {
  while (axes-- > 0) {
    if (++index[axes] < shape[axes]) return true;
    index[axes] = 0;
  }
  return false;
}

void for_each_run(const Shape& whole, const ArrayView& part,
                  const std::function<void(std::int64_t, std::int64_t)>& visit) {
  if (part.elements() == 0) return;
  std::size_t outer_axes = whole.size();
  std::int64_t count = 1;
  while (outer_axes > 0) {
    count *= part.shape[--outer_axes];
    if (part.shape[outer_axes] != whole[outer_axes]) break;
  }
  Shape index(whole.size(), 0);
  do {
    std::int64_t first = 0;
    for (std::size_t i = 0; i < whole.size(); ++i) first = first * whole[i] + part.offset[i] + index[i];
    visit(first, count);
  } while (next_index(index, part.shape, outer_axes));
}

void copy_overlap(const ArrayView& from, const ArrayView& to) {
  const std::size_t rank = from.shape.size();
  Shape begin(rank);
  Shape sizes(rank);
  for (std::size_t i = 0; i < rank; ++i) {
    begin[i] = std::max(from.offset[i], to.offset[i]);
    sizes[i] = std::min(from.offset[i] + from.shape[i], to.offset[i] + to.shape[i]) - begin[i];
    if (sizes[i] <= 0) return;
  }
  const std::size_t element = size_of(from.dtype);
  if (rank == 0) return static_cast<void>(std::memcpy(to.data, from.data, element));
  Shape index(rank, 0);
  const auto row_in = [&](const ArrayView& view) {
    std::int64_t first = 0;
    for (std::size_t i = 0; i < rank; ++i)
      first = first * view.shape[i] + begin[i] + index[i] - view.offset[i];
    return view.as<std::byte>() + first * element;
  };
  do {
    std::memcpy(row_in(to), row_in(from), sizes.back() * element);
  } while (next_index(index, sizes, rank - 1));
}

}  // namespace kiln
