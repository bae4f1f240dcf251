#include "formats/hdf5/dataset.hpp"

#include <utility>

#include "formats/flat_array.hpp"
#include "formats/hdf5/chunks.hpp"
#include "formats/hdf5/description.hpp"
#include "formats/hdf5/links.hpp"
#include "formats/hdf5/mosaic.hpp"
#include "formats/hdf5/types.hpp"
#include "kiln/error.hpp"

namespace kiln::formats::hdf5 {
namespace {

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

/// Null if only the library can read the dataset. Otherwise it may take `dataset` over.
std::unique_ptr<ArrayReader> open_parallel_reader(Dataset& dataset) {
  const H5D_layout_t layout = H5Pget_layout(*Handle(H5Dget_create_plist(*dataset.id)));
  if (layout == H5D_CHUNKED) return open_chunks(dataset);
  if (layout == H5D_VIRTUAL) return open_mosaic(dataset);
  const haddr_t offset = H5Dget_offset(*dataset.id);
  if (offset == HADDR_UNDEF || H5Dget_storage_size(*dataset.id) == 0 || !dataset.byte_order) return nullptr;
  return std::make_unique<FlatReader>(dataset.name, dataset.spec,
                                      std::make_unique<BinaryFile>(file_of(*dataset.id)), offset,
                                      *dataset.byte_order);
}

}  // namespace

std::unique_ptr<ArrayReader> open_dataset(hid_t file, const std::string& path, const std::string& name,
                                          Unwritten unwritten) {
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
  if (unwritten == Unwritten::refused && !storage.unfinished.empty()) {
    refuse("{} is incomplete: {} written; io.read takes the gaps as zeros with `sparse: true`",
           storage.unfinished, storage.is_blank ? "none of it was" : "part of it was never");
  }
  if (unwritten == Unwritten::refused_when_read && storage.is_blank) {
    refuse("{} is incomplete: none of it was written", name);
  }
  ArraySpec spec = spec_of(*dataset, *dtype, name);
  Handle type = memory_type(*dtype, *stored);
  const std::optional<std::endian> byte_order = plain_byte_order(*stored, *type);

  Dataset opened{name, std::move(spec), storage, std::move(dataset), std::move(type), byte_order, unwritten};
  std::unique_ptr<ArrayReader> reader = open_parallel_reader(opened);
  if (!reader) reader = std::make_unique<LibraryReader>(std::move(opened));
  reader->add_files(files_on_path(file, path));
  reader->add_files(storage.files);
  return reader;
}

}  // namespace kiln::formats::hdf5
