#include "formats/array_reader.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "formats/convert.hpp"
#include "formats/header_checks.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {

namespace {

/// A block is decoded by one thread, so a slab of large ones needs a few of them.
std::int64_t granule_for_threads(const Shape& shape, const Shape& block, StreamAxis entry) {
  constexpr std::int64_t large_block = 1 << 19;
  constexpr std::int64_t threads = 16;
  if (element_count(block) < large_block) return entry.granule;
  Shape counts(shape.size());
  std::ranges::transform(shape, block, counts.begin(), ceil_div);
  counts[entry.axis] = 1;
  return entry.granule * ceil_div(threads, std::max<std::int64_t>(element_count(counts), 1));
}

}  // namespace

std::vector<StreamAxis> stream_axes_of(const Shape& shape, const Shape& block) {
  // A slab that memory keeps thinner than a thick block would decode that block many times over.
  constexpr std::int64_t thin_block = 64;
  const auto rank = static_cast<int>(shape.size());
  if (rank == 0) return {};
  const auto along = [&](int axis) {
    return StreamAxis{axis, std::max<std::int64_t>(std::min(block[axis], shape[axis]), 1)};
  };
  const auto share = [&](const StreamAxis& entry) {
    return entry.granule == 1 ? 0.0 : static_cast<double>(entry.granule) / shape[entry.axis];
  };

  std::vector<StreamAxis> axes;
  // Slabs along the last axis are scattered over the whole file.
  for (int axis = 0; axis < rank - 1; ++axis) {
    const StreamAxis entry = along(axis);
    if (share(entry) <= 1.0 / 16 || (share(entry) < 1 && entry.granule <= thin_block)) axes.push_back(entry);
  }
  // Some axis must bound the memory, whatever it costs.
  if (axes.empty()) axes.push_back(along(0));
  std::ranges::stable_sort(axes, {}, share);
  for (StreamAxis& entry : axes) entry.granule = granule_for_threads(shape, block, entry);
  return axes;
}

ArrayReader::ArrayReader(std::string name, ArraySpec spec, Shape block)
    : name_(std::move(name)), spec_(std::move(spec)), block_(std::move(block)) {
  block_.resize(spec_.axes.size(), 1);
  check_shape(name_, spec_.shape());
}

void ArrayReader::add_files(const Files& files) {
  for (const std::filesystem::path& file : files) files_.insert(std::filesystem::absolute(file));
}

std::vector<StreamAxis> ArrayReader::stream_axes() const { return stream_axes_of(spec_.shape(), block_); }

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
