#include "formats/array_reader.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/convert.hpp"
#include "formats/pieces.hpp"
#include "kiln/error.hpp"

namespace kiln::formats {

ArrayReader::ArrayReader(std::string name, ArraySpec spec, Shape block)
    : name_(std::move(name)), spec_(std::move(spec)), block_(std::move(block)) {
  block_.resize(spec_.axes.size(), 1);
  try {
    element_count(spec_.shape());
  } catch (const Error& error) {
    refuse("{}: {}", name_, error.what());
  }
}

std::vector<StreamAxis> ArrayReader::stream_axes() const {
  // A slab whose memory limit falls short of a thicker block would decode that block many times over.
  constexpr std::int64_t thickest_block = 64;

  std::vector<StreamAxis> axes;
  // Slabs along the last axis are scattered over the whole file.
  for (int axis = 0; axis < spec_.rank() - (spec_.rank() > 1 ? 1 : 0); ++axis) {
    const std::int64_t size = spec_.axes[axis].size;
    const std::int64_t granule = std::max<std::int64_t>(std::min(block_[axis], size), 1);
    const bool is_thin = granule == 1 || (granule < size && granule <= std::max(thickest_block, size / 16));
    // Without the first axis, nothing might be left to bound the memory.
    if (is_thin || axis == 0) axes.push_back({axis, granule});
  }
  const auto share = [&](const StreamAxis& entry) {
    return entry.granule == 1 ? 0.0 : static_cast<double>(entry.granule) / spec_.axes[entry.axis].size;
  };
  std::ranges::stable_sort(axes, {}, share);
  return axes;
}

std::optional<std::int64_t> ArrayReader::granule(int axis) const {
  for (const StreamAxis& entry : stream_axes()) {
    if (entry.axis == axis) return entry.granule;
  }
  return std::nullopt;
}

void ArrayReader::read(const ArrayView& part) const {
  bool inside = part.shape.size() == spec_.axes.size() && part.offset.size() == spec_.axes.size();
  for (int axis = 0; inside && axis < spec_.rank(); ++axis) {
    inside = part.offset[axis] >= 0 && part.range(axis).end <= spec_.axes[axis].size;
  }
  if (!inside) fail("{}: asked for elements outside {}", name_, spec_.to_string());

  const std::vector<ArrayView> pieces = cut_into_pieces(part, block_);
  parallel_for(pieces.size(), [&](std::size_t i) {
    if (part.dtype == spec_.dtype) return read_piece(pieces[i]);
    ArrayView stored = pieces[i];
    stored.dtype = spec_.dtype;
    const auto buffer = std::make_unique_for_overwrite<std::byte[]>(stored.bytes());
    stored.data = buffer.get();
    read_piece(stored);
    convert(stored, pieces[i], name_);
  });
}

std::vector<double> ArrayReader::read_numbers() const {
  constexpr std::int64_t most = std::int64_t{1} << 27;
  if (spec_.elements() > most) refuse("{} is too large for a list of numbers: {}", name_, spec_.to_string());
  std::vector<double> numbers(spec_.elements());
  read(whole_view(numbers.data(), DType::float64, spec_.shape()));
  return numbers;
}

}  // namespace kiln::formats
