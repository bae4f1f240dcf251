#include "formats/hdf5/library_reader.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/boxes.hpp"
#include "kiln/error.hpp"

namespace kiln::formats::hdf5 {

LibraryReader::LibraryReader(Dataset dataset)
    : ArrayReader(dataset.name, dataset.spec, dataset.storage.chunk), dataset_(std::move(dataset)) {}

std::vector<StreamAxis> LibraryReader::stream_axes() const {
  // Unfiltered chunks can be read in part.
  return stream_axes_of(spec().shape(), dataset_.storage.is_filtered ? block() : Shape(spec().rank(), 1));
}

void LibraryReader::require_written(const ArrayView& piece) const {
  const Storage& storage = dataset_.storage;
  if (storage.unfinished.empty() || dataset_.unwritten == Unwritten::zero) return;
  if (storage.unfinished != name())
    refuse("{} takes data from {}, part of which was never written", name(), storage.unfinished);
  const ChunkGrid chunks(piece, storage.chunk);
  for (std::int64_t i = 0; i < chunks.size(); ++i) {
    const Shape start = chunks.start(i);
    if (stored_chunk_bytes(*dataset_.id, start) > 0) continue;
    refuse("{} is incomplete: it was never written at index {} of its first axis", name(),
           std::max(start[0], piece.offset[0]));
  }
}

void LibraryReader::read_piece(const ArrayView& piece) const {
  const std::vector<hsize_t> offset(piece.offset.begin(), piece.offset.end());
  const std::vector<hsize_t> count(piece.shape.begin(), piece.shape.end());
  const Lock lock;
  require_written(piece);
  const Handle memory(H5Screate_simple(spec().rank(), count.data(), nullptr));
  const Handle selection(H5Dget_space(*dataset_.id));
  if (!count.empty()) {
    H5Sselect_hyperslab(*selection, H5S_SELECT_SET, offset.data(), nullptr, count.data(), nullptr);
  }
  // The library skips what was never written if the dataset is never to be filled.
  if (!dataset_.storage.unfinished.empty()) std::memset(piece.data, 0, piece.bytes());
  if (H5Dread(*dataset_.id, *dataset_.memory_type, *memory, *selection, H5P_DEFAULT, piece.data) < 0) {
    refuse("cannot read {}: {}", name(), last_error());
  }
}

}  // namespace kiln::formats::hdf5
