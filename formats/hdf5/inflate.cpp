#include "formats/hdf5/inflate.hpp"

#include <zlib.h>

#include <atomic>
#include <cstdint>
#include <memory>

#include "formats/convert.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats::hdf5 {
namespace {

using Bytes = std::unique_ptr<unsigned char[]>;

Bytes allocate(std::size_t bytes) { return std::make_unique_for_overwrite<unsigned char[]>(bytes); }

/// Null on any failure.
Bytes inflate_chunk(hid_t dataset, const ArrayView& chunk) {
  const std::vector<hsize_t> offset(chunk.offset.begin(), chunk.offset.end());
  hsize_t stored_bytes = 0;
  Bytes stored;
  {
    const Lock lock;
    if (H5Dget_chunk_storage_size(dataset, offset.data(), &stored_bytes) < 0 || stored_bytes == 0)
      return nullptr;
    stored = allocate(stored_bytes);
    std::uint32_t skipped_filters = 0;
    if (H5Dread_chunk(dataset, H5P_DEFAULT, offset.data(), &skipped_filters, stored.get()) < 0 ||
        skipped_filters != 0) {
      return nullptr;
    }
  }
  uLongf bytes = chunk.bytes();
  Bytes plain = allocate(bytes);
  if (uncompress(plain.get(), &bytes, stored.get(), stored_bytes) != Z_OK || bytes != chunk.bytes())
    return nullptr;
  return plain;
}

/// Shuffling stores the first bytes of all elements, then the second bytes, and so on.
Bytes unshuffle(const Bytes& shuffled, std::size_t count, std::size_t element) {
  Bytes plain = allocate(count * element);
  for (std::size_t byte = 0; byte < element; ++byte) {
    const unsigned char* source = &shuffled[byte * count];
    unsigned char* target = &plain[byte];
    for (std::size_t i = 0; i < count; ++i) target[i * element] = source[i];
  }
  return plain;
}

}  // namespace

std::optional<GzipChunks> find_gzip_chunks(hid_t dataset, const Shape& chunk, std::endian byte_order) {
  const Handle properties(H5Dget_create_plist(dataset));
  std::vector<H5Z_filter_t> filters;
  for (int i = 0; i < H5Pget_nfilters(*properties); ++i) {
    std::size_t values = 0;
    filters.push_back(H5Pget_filter2(*properties, i, nullptr, &values, nullptr, 0, nullptr, nullptr));
  }
  const bool is_shuffled = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
  if (!is_shuffled && filters != std::vector{H5Z_FILTER_DEFLATE}) return std::nullopt;
  return GzipChunks{chunk, is_shuffled, byte_order};
}

bool inflate_chunks(hid_t dataset, const GzipChunks& chunks, const ArrayView& part) {
  const auto rank = static_cast<int>(part.shape.size());
  Shape first(rank);
  Shape counts(rank);
  for (int axis = 0; axis < rank; ++axis) {
    first[axis] = part.offset[axis] / chunks.chunk[axis];
    counts[axis] = ceil_div(part.range(axis).end, chunks.chunk[axis]) - first[axis];
  }

  std::atomic<bool> is_complete = true;
  parallel_for(element_count(counts), [&](std::size_t index) {
    if (!is_complete) return;
    ArrayView chunk = whole_view(nullptr, part.dtype, chunks.chunk);
    for (int axis = rank - 1; axis >= 0; index /= counts[axis--]) {
      chunk.offset[axis] = (first[axis] + index % counts[axis]) * chunks.chunk[axis];
    }
    Bytes plain = inflate_chunk(dataset, chunk);
    if (!plain) {
      is_complete = false;
      return;
    }
    if (chunks.is_shuffled) plain = unshuffle(plain, chunk.elements(), size_of(part.dtype));
    chunk.data = plain.get();
    copy_overlap(chunk, part);
  });
  if (is_complete && chunks.byte_order != std::endian::native) swap_bytes(part);
  return is_complete;
}

}  // namespace kiln::formats::hdf5
