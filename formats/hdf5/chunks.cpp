#include "formats/hdf5/chunks.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "formats/boxes.hpp"
#include "formats/convert.hpp"
#include "formats/flat_array.hpp"
#include "formats/hdf5/filters.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats::hdf5 {
namespace {

struct ChunkPlace {
  haddr_t address = HADDR_UNDEF;
  hsize_t bytes = 0;  ///< Zero if the chunk was never written.
  unsigned skipped_filters = 0;
};

/// Whether to ask the library where each chunk lies, and read it from the file directly.
bool has_cheap_addresses(const Dataset& dataset) {
  // The library's answers are wrong, in some releases, for a file with a user block or a dataset that can
  // grow along a later axis.
  hsize_t user_block = 0;
  H5Pget_userblock(*Handle(H5Fget_create_plist(*Handle(H5Iget_file_id(*dataset.id)))), &user_block);
  const Shape shape = dataset.spec.shape();
  std::vector<hsize_t> limits(shape.size());
  H5Sget_simple_extent_dims(*Handle(H5Dget_space(*dataset.id)), nullptr, limits.data());
  if (user_block != 0 || !std::equal(shape.begin() + 1, shape.end(), limits.begin() + 1,
                                     std::cmp_equal<std::int64_t, hsize_t>)) {
    return false;
  }
  // It walks the list of all chunks for each answer, and a step costs as much as copying this many bytes.
  constexpr std::int64_t step_bytes = 256;
  const Shape& chunk = dataset.storage.chunk;
  return ChunkGrid(whole_view(nullptr, dataset.spec.dtype, shape), chunk).size() <=
         element_count(chunk) * std::int64_t(size_of(dataset.spec.dtype)) / step_bytes;
}

class ChunkReader : public LibraryReader {
 public:
  ChunkReader(Dataset opened, std::vector<Filter> filters, std::endian byte_order, bool uses_addresses)
      : LibraryReader(std::move(opened)), filters_(std::move(filters)), byte_order_(byte_order) {
    if (uses_addresses) file_.emplace(file_of(*dataset().id));
    H5Fget_filesize(*Handle(H5Iget_file_id(*dataset().id)), &file_bytes_);
  }

 private:
  void read_piece(const ArrayView& piece) const override {
    const ChunkGrid chunks(piece, block());
    parallel_for(chunks.size(), [&](std::size_t i) {
      read_chunk({nullptr, piece.dtype, block(), chunks.start(static_cast<std::int64_t>(i))}, piece);
    });
  }

  void read_chunk(const ArrayView& chunk, const ArrayView& piece) const {
    const ChunkPlace place = locate(chunk.offset);
    fill_overlap(chunk, piece, [&](const ArrayView& part) {
      // The library knows the fill value, or what is wrong.
      if (place.bytes == 0) return LibraryReader::read_piece(part);
      if (file_ && filters_.empty()) {
        return read_flat(*file_,
                         {chunk.dtype, chunk.shape, static_cast<std::int64_t>(place.address), byte_order_},
                         relative_to(part, chunk.offset));
      }
      const ChunkBytes plain = decode(chunk, place);
      copy_overlap({plain.data.get(), chunk.dtype, chunk.shape, chunk.offset}, part);
      if (byte_order_ != std::endian::native) swap_bytes(part);
    });
  }

  ChunkPlace locate(const Shape& start) const {
    const std::vector<hsize_t> offset(start.begin(), start.end());
    ChunkPlace place;
    const Lock lock;
    if (!file_) return {.bytes = stored_chunk_bytes(*dataset().id, start)};
    if (const auto known = places_.find(start); known != places_.end()) return known->second;
    if (H5Dget_chunk_info_by_coord(*dataset().id, offset.data(), &place.skipped_filters, &place.address,
                                   &place.bytes) < 0) {
      refuse("cannot read {}: {}", name(), last_error());
    }
    return places_[start] = place;
  }

  ChunkBytes decode(const ArrayView& chunk, ChunkPlace place) const {
    try {
      ChunkBytes stored = fetch(chunk.offset, place);
      return decode_chunk(std::move(stored), filters_, place.skipped_filters, chunk.bytes());
    } catch (const Error& error) {
      if (error.status() != Status::bad_input) throw;
      refuse("cannot read {}: the chunk at {} is damaged: {}", name(),
             Value::list_of(chunk.offset).to_string(), error.what());
    }
  }

  /// Also completes `place`.
  ChunkBytes fetch(const Shape& start, ChunkPlace& place) const {
    if (place.bytes > file_bytes_) refuse("it is larger than the file");
    ChunkBytes stored(place.bytes);
    if (file_) {
      file_->read(static_cast<std::int64_t>(place.address), stored.data.get(), stored.size);
      return stored;
    }
    const std::vector<hsize_t> offset(start.begin(), start.end());
    const Lock lock;
    if (H5Dread_chunk(*dataset().id, H5P_DEFAULT, offset.data(), &place.skipped_filters, stored.data.get()) <
        0)
      refuse("{}", last_error());
    return stored;
  }

  std::vector<Filter> filters_;
  std::endian byte_order_;
  hsize_t file_bytes_ = 0;
  std::optional<BinaryFile> file_;              ///< Set if chunks are read by their addresses.
  mutable std::map<Shape, ChunkPlace> places_;  ///< Guarded by the library's lock.
};

}  // namespace

std::unique_ptr<ArrayReader> open_chunks(Dataset& dataset) {
  const Handle properties(H5Dget_create_plist(*dataset.id));
  unsigned options = 0;
  if (!dataset.byte_order || H5Pget_chunk_opts(*properties, &options) < 0 || options != 0) return nullptr;
  const std::endian byte_order = *dataset.byte_order;
  std::optional<std::vector<Filter>> filters = find_filters(*properties);
  const bool uses_addresses = has_cheap_addresses(dataset);
  if (!filters || (filters->empty() && !uses_addresses)) return nullptr;
  return std::make_unique<ChunkReader>(std::move(dataset), std::move(*filters), byte_order, uses_addresses);
}

}  // namespace kiln::formats::hdf5
