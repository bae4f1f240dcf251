#include "formats/hdf5/dataset.hpp"

#include <utility>

#include "formats/flat_array.hpp"
#include "formats/hdf5/description.hpp"
#include "formats/hdf5/inflate.hpp"
#include "formats/hdf5/links.hpp"
#include "formats/hdf5/storage.hpp"
#include "formats/hdf5/types.hpp"
#include "kiln/error.hpp"

namespace kiln::formats::hdf5 {
namespace {

/// For datasets whose elements do not simply lie in the file.
class LibraryReader : public ArrayReader {
 public:
  LibraryReader(std::string name, ArraySpec spec, const Storage& storage, Handle dataset, Handle type,
                std::optional<GzipChunks> gzip)
      : ArrayReader(std::move(name), std::move(spec), storage.chunk),
        dataset_(std::move(dataset)),
        type_(std::move(type)),
        is_filtered_(storage.is_filtered),
        gzip_(std::move(gzip)) {}

  /// Unfiltered chunks can be read in part.
  [[nodiscard]] std::vector<StreamAxis> stream_axes() const override {
    return stream_axes_of(spec().shape(), is_filtered_ ? block() : Shape(spec().rank(), 1));
  }

 private:
  void read_piece(const ArrayView& piece) const override {
    if (gzip_ && inflate_chunks(*dataset_, *gzip_, piece)) return;
    const std::vector<hsize_t> offset(piece.offset.begin(), piece.offset.end());
    const std::vector<hsize_t> count(piece.shape.begin(), piece.shape.end());
    const Lock lock;
    const Handle memory(H5Screate_simple(spec().rank(), count.data(), nullptr));
    const Handle selection(H5Dget_space(*dataset_));
    if (!count.empty()) {
      H5Sselect_hyperslab(*selection, H5S_SELECT_SET, offset.data(), nullptr, count.data(), nullptr);
    }
    if (H5Dread(*dataset_, *type_, *memory, *selection, H5P_DEFAULT, piece.data) < 0) {
      refuse("cannot read {}: {}", name(), last_error());
    }
  }

  Handle dataset_;
  Handle type_;
  bool is_filtered_;
  std::optional<GzipChunks> gzip_;
};

ArraySpec spec_of(hid_t dataset, DType dtype, const std::string& name) {
  ArraySpec spec = ArraySpec::of(dtype, shape_of(dataset));
  if (const auto labels = read_text_attribute(dataset, labels_attribute); labels.size() == spec.axes.size()) {
    for (std::size_t axis = 0; axis < labels.size(); ++axis) spec.axes[axis].name = labels[axis];
  }
  if (const auto texts = read_text_attribute(dataset, description_attribute); texts.size() == 1) {
    apply_description(texts[0], name, spec);
  }
  return spec;
}

}  // namespace

std::unique_ptr<ArrayReader> open_dataset(hid_t file, const std::string& path, const std::string& name) {
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  // Pieces follow the chunks, so a cache would only add a copy, and read whole chunks for the sake of a few
  // rows.
  H5Pset_chunk_cache(*access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
  Handle dataset(H5Dopen2(file, path.c_str(), *access));
  if (!dataset) refuse("cannot read {}: {}", name, last_error());

  const Handle stored(H5Dget_type(*dataset));
  const std::optional<DType> dtype = dtype_of(*stored);
  if (!dtype) refuse("{} does not hold numbers", name);
  const Storage storage = check_storage(*dataset, name);
  ArraySpec spec = spec_of(*dataset, *dtype, name);
  Handle type = memory_type(*dtype, *stored);

  const haddr_t offset = H5Dget_offset(*dataset);
  const std::optional<std::endian> byte_order = plain_byte_order(*stored, *type);
  std::unique_ptr<ArrayReader> reader;
  if (offset != HADDR_UNDEF && byte_order && H5Dget_storage_size(*dataset) > 0) {
    reader = std::make_unique<FlatReader>(
        name, std::move(spec), std::make_unique<BinaryFile>(file_of(*dataset)), offset, *byte_order);
  } else {
    auto gzip = byte_order ? find_gzip_chunks(*dataset, storage.chunk, *byte_order) : std::nullopt;
    reader = std::make_unique<LibraryReader>(name, std::move(spec), storage, std::move(dataset),
                                             std::move(type), std::move(gzip));
  }
  reader->add_files(files_on_path(file, path));
  reader->add_files(storage.files);
  return reader;
}

}  // namespace kiln::formats::hdf5
