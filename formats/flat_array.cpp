#include "formats/flat_array.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "formats/convert.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {
namespace {

/// Whether the runs of `part` start so close together that reading the gaps is cheaper than a call for each.
bool has_close_runs(const FlatLayout& layout, const ArrayView& part) {
  constexpr std::size_t page_bytes = 4096;
  std::size_t stride = size_of(layout.dtype);
  for (std::size_t axis = layout.shape.size(); axis-- > 1;) {
    stride *= layout.shape[axis];
    if (part.shape[axis] != layout.shape[axis]) return stride <= page_bytes;
  }
  return false;
}

}  // namespace

void read_flat(const BinaryFile& file, const FlatLayout& layout, const ArrayView& part) {
  constexpr std::int64_t window_bytes = std::int64_t{64} << 10;
  const auto element = static_cast<std::int64_t>(size_of(layout.dtype));
  const std::int64_t end = layout.offset + element_count(layout.shape) * element;
  std::vector<std::byte> window(has_close_runs(layout, part) ? window_bytes : 0);
  Range held;

  auto* target = part.as<std::byte>();
  for_each_run(layout.shape, part, [&](std::int64_t first, std::int64_t count) {
    const std::int64_t offset = layout.offset + first * element;
    const std::int64_t bytes = count * element;
    if (window.empty()) {
      file.read(offset, target, bytes);
    } else {
      if (offset + bytes > held.end) {
        held = {offset, std::min(offset + window_bytes, end)};
        file.read(offset, window.data(), held.size());
      }
      std::memcpy(target, &window[offset - held.begin], bytes);
    }
    target += bytes;
  });
  if (layout.byte_order != std::endian::native) swap_bytes(part);
}

FlatReader::FlatReader(std::string name, ArraySpec spec, std::unique_ptr<BinaryFile> file,
                       std::int64_t offset, std::endian byte_order)
    : ArrayReader(std::move(name), std::move(spec)),
      file_(std::move(file)),
      layout_{this->spec().dtype, this->spec().shape(), offset, byte_order} {
  file_->require(offset, this->spec().bytes());
  add_files({file_->name()});
}

void FlatReader::read_piece(const ArrayView& piece) const { read_flat(*file_, layout_, piece); }

FlatWriter::FlatWriter(const Destination& destination, const ArraySpec& spec, std::int64_t offset,
                       Opening opening)
    : file_(destination, offset + spec.bytes(), opening), shape_(spec.shape()), offset_(offset) {}

FlatWriter::FlatWriter(const Destination& destination, const ArraySpec& spec, const std::string& header,
                       Opening opening)
    : FlatWriter(destination, spec, std::ssize(header), opening) {
  if (opening == Opening::create) file_.write(std::array{Extent{0, std::as_bytes(std::span(header))}});
}

std::vector<int> FlatWriter::stream_axes(int rank) {
  // Slabs along the last axis would be scattered over the whole file.
  std::vector<int> axes(rank > 1 ? rank - 1 : rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void FlatWriter::write(const ArrayView& part) {
  constexpr std::size_t most_extents = 1 << 16;
  const auto element = static_cast<std::int64_t>(size_of(part.dtype));
  const auto* source = part.as<const std::byte>();
  std::vector<Extent> extents;
  for_each_run(shape_, part, [&](std::int64_t first, std::int64_t count) {
    if (extents.size() == most_extents) file_.write(std::exchange(extents, {}));
    extents.push_back({offset_ + first * element, {source, source + count * element}});
    source += count * element;
  });
  file_.write(extents);
}

std::unique_ptr<ArrayReader> open_raw(const std::filesystem::path& path, const FlatLayout& layout) {
  auto file = std::make_unique<BinaryFile>(path);
  const ArraySpec spec = ArraySpec::of(layout.dtype, layout.shape);
  if (std::cmp_not_equal(file->size() - layout.offset, spec.bytes())) {
    refuse("{} has {} bytes, but {} after an offset of {} makes {}; check the shape, type and offset",
           file->name(), file->size(), spec.to_string(), layout.offset, layout.offset + spec.bytes());
  }
  return std::make_unique<FlatReader>(path.string(), spec, std::move(file), layout.offset, layout.byte_order);
}

WritePlan plan_raw(const std::filesystem::path& path, const ArraySpec& spec) {
  return {FlatWriter::stream_axes(spec.rank()), [path, spec](const auto& staged, Opening opening) {
            return std::make_unique<FlatWriter>(Destination{staged, path}, spec, 0, opening);
          }};
}

}  // namespace kiln::formats
