#include "pipeline/ragged_buffer.hpp"

#include <algorithm>
#include <utility>

#include "kiln/error.hpp"

namespace kiln {
namespace {

// Offsets follow the rows, so that rows can be appended before the number of lists is known.
std::size_t start_of_offsets(std::size_t row_bytes, std::int64_t rows) {
  return round_up(element_count({rows, static_cast<std::int64_t>(row_bytes)}), 16);
}

}  // namespace

std::size_t ragged_bytes(std::size_t row_bytes, std::int64_t lists, std::int64_t rows) {
  return start_of_offsets(row_bytes, rows) + (element_count({lists}) + 1) * sizeof(std::int64_t);
}

bool has_sound_offsets(const RaggedView& lists) {
  return lists.offsets[0] == 0 && lists.offsets[lists.lists] == lists.rows &&
         std::is_sorted(lists.offsets, lists.offsets + lists.lists + 1);
}

RaggedBuffer::RaggedBuffer(std::size_t row_bytes, std::size_t planned_bytes, Allocate allocate)
    : row_bytes_(row_bytes), planned_bytes_(planned_bytes), allocate_(std::move(allocate)) {}

// Growing should be rare: freeing memory waits for every kernel on the device.
Buffer RaggedBuffer::allocate_with_headroom(std::size_t bytes) const {
  const std::size_t roomy = bytes + bytes / 4;
  try {
    return allocate_(bytes <= planned_bytes_ ? std::min(roomy, planned_bytes_) : roomy);
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory) throw;
    return allocate_(bytes);
  }
}

const RaggedView& RaggedBuffer::resize(std::int64_t lists, std::int64_t rows) {
  if (const std::size_t bytes = ragged_bytes(row_bytes_, lists, rows); bytes > memory_.bytes()) {
    memory_ = {};
    memory_ = allocate_with_headroom(bytes);
  }
  auto* offsets = memory_.as<std::int64_t>() + start_of_offsets(row_bytes_, rows) / sizeof(std::int64_t);
  return view_ = {memory_.data(), offsets, lists, rows};
}

const RaggedView& RaggedBuffer::extend(std::int64_t lists, std::int64_t rows, Stream& stream) {
  if (const std::size_t bytes = ragged_bytes(row_bytes_, lists, rows); bytes > memory_.bytes()) {
    const Buffer smaller = std::exchange(memory_, allocate_with_headroom(bytes));
    stream.copy(memory_.data(), smaller.data(), view_.rows * row_bytes_);
    stream.synchronize();
  }
  return resize(lists, rows);
}

}  // namespace kiln
