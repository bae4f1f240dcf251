// The library decompresses on one thread at a time. For its most common filters, this does so outside the
// lock.
#pragma once

#include <bit>
#include <optional>

#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

struct GzipChunks {
  Shape chunk;
  bool is_shuffled = false;
  std::endian byte_order = std::endian::native;
};

/// Null unless the dataset's filters are gzip, or shuffle and gzip. Expects a Lock to be held.
std::optional<GzipChunks> find_gzip_chunks(hid_t dataset, const Shape& chunk, std::endian byte_order);

/// Fills `part`. False if a chunk is unwritten, unfiltered or damaged: the library knows what to do with
/// those.
bool inflate_chunks(hid_t dataset, const GzipChunks& chunks, const ArrayView& part);

}  // namespace kiln::formats::hdf5
