#include "formats/flat_array.hpp"
#include "formats/hdf5.hpp"
#include "formats/hdf5/description.hpp"
#include "formats/hdf5/types.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

using hdf5::Handle;

constexpr const char* nexus_signal_path = "/entry/data/data";

/// Makes a file that lacks only its dataset's elements, which can then be written without the library's lock.
class Skeleton {
 public:
  explicit Skeleton(const Destination& destination) : name_(destination.shown.string()) {
    constexpr hsize_t page_bytes = 4096;
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_alignment(*access, 16 * page_bytes, page_bytes);
    file_ = Handle(checked(H5Fcreate(destination.staged.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, *access)));
  }

  /// Returns the offset of the elements.
  std::int64_t add_dataset(const std::string& path, const ArraySpec& spec) {
    const Handle links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(*links, 1);
    const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_alloc_time(*properties, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(*properties, H5D_FILL_TIME_NEVER);
    // Equal runs then give equal files.
    H5Pset_obj_track_times(*properties, false);

    std::vector<hsize_t> sizes;
    std::vector<std::string> labels;
    for (const Axis& axis : spec.axes) {
      sizes.push_back(axis.size);
      labels.push_back(axis.name);
    }
    const Handle space(H5Screate_simple(spec.rank(), sizes.data(), nullptr));
    const Handle type = hdf5::memory_type(spec.dtype);
    const Handle dataset(
        checked(H5Dcreate2(*file_, path.c_str(), *type, *space, *links, *properties, H5P_DEFAULT)));
    checked(hdf5::write_text_attribute(*dataset, hdf5::description_attribute, {hdf5::describe(spec)}));
    if (!labels.empty()) checked(hdf5::write_text_attribute(*dataset, hdf5::labels_attribute, labels, true));
    return spec.elements() == 0 ? 0 : checked(static_cast<std::int64_t>(H5Dget_offset(*dataset)));
  }

  void mark_nexus_signal() {
    annotate("/", "default", "entry");
    annotate("/entry", "NX_class", "NXentry");
    annotate("/entry", "default", "data");
    annotate("/entry/data", "NX_class", "NXdata");
    annotate("/entry/data", "signal", "data");
  }

  void close() { checked(H5Fclose(file_.release())); }

 private:
  void annotate(const char* group, const char* name, const char* text) {
    checked(hdf5::write_text_attribute(*Handle(H5Oopen(*file_, group, H5P_DEFAULT)), name, {text}));
  }

  std::int64_t checked(std::int64_t result) const {
    if (result < 0) fail("cannot write {}: {}", name_, hdf5::last_error());
    return result;
  }

  hdf5::Lock lock_;
  std::string name_;
  Handle file_;
};

std::int64_t create_skeleton(const Destination& destination, const std::string& dataset,
                             const ArraySpec& spec) {
  Skeleton skeleton(destination);
  const std::int64_t offset = skeleton.add_dataset(dataset, spec);
  if (dataset == nexus_signal_path) skeleton.mark_nexus_signal();
  skeleton.close();
  return offset;
}

/// The offset of the elements in a file that `create_skeleton` made.
std::int64_t find_elements(const Destination& destination, const std::string& dataset,
                           const ArraySpec& spec) {
  require_staged(destination);
  if (spec.elements() == 0) return 0;
  const hdf5::Lock lock;
  const Handle file(H5Fopen(destination.staged.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!file) fail("cannot go on writing {}: {}", destination.shown.string(), hdf5::last_error());
  const haddr_t offset = H5Dget_offset(*Handle(H5Dopen2(*file, dataset.c_str(), H5P_DEFAULT)));
  if (offset == HADDR_UNDEF)
    fail("cannot go on writing {}: it lacks {}", destination.shown.string(), dataset);
  return static_cast<std::int64_t>(offset);
}

}  // namespace

WritePlan plan_hdf5(const std::filesystem::path& path, const ArraySpec& spec, const std::string& dataset) {
  if (spec.rank() > H5S_MAX_RANK) refuse("cannot write {}: HDF5 allows {} axes", path.string(), H5S_MAX_RANK);
  if (dataset.ends_with('/') || std::filesystem::path(dataset).filename() == ".") {
    refuse("cannot write {}: '{}' names a group, not a dataset", path.string(), dataset);
  }
  const bool is_nexus = to_lower(path.extension().string()) == ".nxs";
  const std::string name = !dataset.empty() ? dataset : is_nexus ? nexus_signal_path : "/data";
  return {FlatWriter::stream_axes(spec.rank()), [path, spec, name](const auto& staged, Opening opening) {
            const Destination destination{staged, path};
            const auto locate = opening == Opening::create ? create_skeleton : find_elements;
            return std::make_unique<FlatWriter>(destination, spec, locate(destination, name, spec), opening);
          }};
}

}  // namespace kiln::formats
