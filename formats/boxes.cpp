#include "formats/boxes.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "kiln/parts.hpp"

namespace kiln::formats {

ChunkGrid::ChunkGrid(const ArrayView& box, Shape chunk) : chunk_(std::move(chunk)) {
  for (int axis = 0; axis < std::ssize(chunk_); ++axis) {
    first_.push_back(box.offset[axis] / chunk_[axis]);
    counts_.push_back(ceil_div(box.range(axis).end, chunk_[axis]) - first_.back());
  }
}

Shape ChunkGrid::start(std::int64_t index) const {
  Shape start(chunk_.size());
  for (std::size_t axis = start.size(); axis-- > 0; index /= counts_[axis]) {
    start[axis] = (first_[axis] + index % counts_[axis]) * chunk_[axis];
  }
  return start;
}

std::optional<ArrayView> common_box(const ArrayView& first, const ArrayView& second) {
  const auto rank = static_cast<int>(first.shape.size());
  const auto along = [&](int axis) {
    return Range{std::max(first.offset[axis], second.offset[axis]),
                 std::min(first.range(axis).end, second.range(axis).end)};
  };
  ArrayView common{nullptr, first.dtype, {}, {}};
  for (int axis = 0; axis < rank; ++axis) {
    const Range range = along(axis);
    if (range.size() <= 0) return std::nullopt;
    common.offset.push_back(range.begin);
    common.shape.push_back(range.size());
  }
  return common;
}

ArrayView relative_to(ArrayView view, const Shape& origin) {
  std::ranges::transform(view.offset, origin, view.offset.begin(), std::minus());
  return view;
}

void fill_overlap(const ArrayView& box, const ArrayView& part,
                  const std::function<void(const ArrayView&)>& fill) {
  std::optional<ArrayView> common = common_box(part, box);
  if (!common) return;
  std::int64_t first = 0;
  std::int64_t last = 0;
  for (int axis = 0; axis < std::ssize(part.shape); ++axis) {
    first = first * part.shape[axis] + common->offset[axis] - part.offset[axis];
    last = last * part.shape[axis] + common->range(axis).end - 1 - part.offset[axis];
  }
  if (last - first + 1 == common->elements()) {
    common->data = part.as<std::byte>() + first * size_of(part.dtype);
    return fill(*common);
  }
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(common->bytes());
  common->data = buffer.get();
  fill(*common);
  copy_overlap(*common, part);
}

}  // namespace kiln::formats
