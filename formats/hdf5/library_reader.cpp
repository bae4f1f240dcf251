#include "formats/hdf5/library_reader.hpp"

#include <utility>

#include "kiln/error.hpp"

namespace kiln::formats::hdf5 {

LibraryReader::LibraryReader(Dataset dataset)
    : ArrayReader(dataset.name, dataset.spec, dataset.storage.chunk), dataset_(std::move(dataset)) {}

std::vector<StreamAxis> LibraryReader::stream_axes() const {
  // Unfiltered chunks can be read in part.
  return stream_axes_of(spec().shape(), dataset_.storage.is_filtered ? block() : Shape(spec().rank(), 1));
}

void LibraryReader::read_piece(const ArrayView& piece) const {
  const std::vector<hsize_t> offset(piece.offset.begin(), piece.offset.end());
  const std::vector<hsize_t> count(piece.shape.begin(), piece.shape.end());
  const Lock lock;
  const Handle memory(H5Screate_simple(spec().rank(), count.data(), nullptr));
  const Handle selection(H5Dget_space(*dataset_.id));
  if (!count.empty()) {
    H5Sselect_hyperslab(*selection, H5S_SELECT_SET, offset.data(), nullptr, count.data(), nullptr);
  }
  if (H5Dread(*dataset_.id, *dataset_.memory_type, *memory, *selection, H5P_DEFAULT, piece.data) < 0) {
    refuse("cannot read {}: {}", name(), last_error());
  }
}

}  // namespace kiln::formats::hdf5
