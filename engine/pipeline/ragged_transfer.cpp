#include "pipeline/ragged_transfer.hpp"

#include <algorithm>
#include <span>

namespace kiln {
namespace {

// A copy of a quarter of what is planned for a piece runs at full speed, and leaves room for long lists.
constexpr std::int64_t copies_per_planned_piece = 4;

// The lists of a slab that one of its pieces gets. Offsets weigh too, since lists may be empty.
Range share_of(std::span<const std::int64_t> offsets, const RaggedBuffer& piece, Place place) {
  const auto bytes_before = [&](const std::int64_t& offset) {
    return static_cast<std::int64_t>(offset * piece.row_bytes() + (&offset - offsets.data()) * sizeof offset);
  };
  const std::int64_t bytes = bytes_before(offsets.back());
  const std::int64_t copies =
      ceil_div(bytes * copies_per_planned_piece, static_cast<std::int64_t>(piece.planned_bytes()));
  const std::int64_t share = ceil_div(bytes, std::clamp<std::int64_t>(copies, 1, place.count));
  const auto first_list_of = [&](std::int64_t index) {
    return std::ranges::lower_bound(offsets, std::min(index * share, bytes), {}, bytes_before) -
           offsets.begin();
  };
  return {first_list_of(place.index), first_list_of(place.index + 1)};
}

}  // namespace

bool RaggedTransfer::download(const RaggedView& slab, RaggedBuffer& piece, Place place, Stream& stream) {
  if (place.index == 0) {
    offsets_.resize(slab.lists + 1);
    stream.download(offsets_.data(), slab.offsets, std::span(offsets_).size_bytes());
    stream.synchronize();
    if (!has_sound_offsets({nullptr, offsets_.data(), slab.lists, slab.rows})) return false;
  }
  const Range lists = share_of(offsets_, piece, place);
  const Range rows{offsets_[lists.begin], offsets_[lists.end]};
  const RaggedView& to = piece.resize(lists.size(), rows.size());
  stream.download(to.data, slab.as<std::byte>() + rows.begin * piece.row_bytes(),
                  rows.size() * piece.row_bytes());
  for (std::int64_t i = 0; i <= to.lists; ++i) to.offsets[i] = offsets_[lists.begin + i] - rows.begin;
  return true;
}

void RaggedTransfer::upload(const RaggedView& piece, RaggedBuffer& slab, Place place, Stream& stream) {
  if (place.index == 0) offsets_ = {0};
  const std::int64_t first_row = offsets_.back();
  for (std::int64_t i = 1; i <= piece.lists; ++i) offsets_.push_back(first_row + piece.offsets[i]);
  const std::int64_t lists = std::ssize(offsets_) - 1;
  const RaggedView& to =
      place.index == 0 ? slab.resize(lists, offsets_.back()) : slab.extend(lists, offsets_.back(), stream);
  stream.upload(to.as<std::byte>() + first_row * slab.row_bytes(), piece.data, piece.rows * slab.row_bytes());
  if (place.index + 1 == place.count)
    stream.upload(to.offsets, offsets_.data(), std::span(offsets_).size_bytes());
}

}  // namespace kiln
