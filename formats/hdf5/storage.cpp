#include "formats/hdf5/storage.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <optional>

#include "formats/binary_file.hpp"
#include "formats/boxes.hpp"
#include "formats/hdf5/links.hpp"
#include "formats/hdf5/plugins.hpp"
#include "formats/hdf5/sources.hpp"
#include "formats/header_checks.hpp"
#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats::hdf5 {
namespace {

Storage check_nested(hid_t dataset, const std::string& name, int depth);

void check_filters(hid_t properties, const std::string& name) {
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> label{};
    std::size_t values = 0;
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, &values, nullptr, label.size() - 1, label.data(), nullptr);
    if (find_filter_plugin(filter) != nullptr || H5Zfilter_avail(filter) > 0) continue;
    refuse("{} needs the HDF5 filter {} ({}), which is not installed: {}", name, filter,
           filter_name(filter, label.data()), plugin_advice(filter));
  }
}

Files check_external_files(hid_t dataset, hid_t properties, const std::string& name, hsize_t bytes_left) {
  Files files;
  const Handle access(H5Dget_access_plist(dataset));
  const std::filesystem::path prefix =
      get_name([&](char* text, std::size_t size) { return H5Pget_efile_prefix(*access, text, size); });
  for (int i = 0; i < H5Pget_external_count(properties) && bytes_left > 0; ++i) {
    std::array<char, PATH_MAX> file{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(properties, i, file.size() - 1, file.data(), &offset, &bytes);
    bytes = std::min(bytes, bytes_left);
    bytes_left -= bytes;
    try {
      BinaryFile(prefix / file.data()).require(offset, bytes);
    } catch (const Error& error) {
      refuse("{} keeps its data in another file (HDF5_EXTFILE_PREFIX says where to look): {}", name,
             error.what());
    }
    files.insert(prefix / file.data());
  }
  return files;
}

struct Source {
  std::string name;
  Shape shape;
  Storage storage;
};

Source check_source(hid_t dataset, const std::string& name, const std::string& file, const std::string& path,
                    int depth) {
  const auto found = find_source_file(dataset, file);
  if (!found) {
    refuse("{} takes data from the file {}, which is missing", name,
           (file_of(dataset).parent_path() / file).lexically_normal().string());
  }
  const std::string source_name = fmt::format("{}:{}", found->string(), path);
  const Handle source_file(H5Fopen(found->c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!source_file)
    refuse("{} takes data from {}, which cannot be opened: {}", name, source_name, last_error());
  if (const auto end = find_dead_end(*source_file, path)) {
    refuse("{} takes data from {}, but {}", name, source_name, end->cause);
  }
  const Handle source(H5Dopen2(*source_file, path.c_str(), H5P_DEFAULT));
  if (!source) refuse("{} takes data from {}, which is not a dataset", name, source_name);
  Storage storage = check_nested(*source, source_name, depth + 1);
  storage.files.merge(files_on_path(*source_file, path));
  return {source_name, shape_of(*source), std::move(storage)};
}

/// Whether a source of this shape holds all that mapping `index` takes from it.
bool covers_mapping(hid_t properties, std::size_t index, const Shape& shape) {
  const hssize_t wanted = H5Sget_select_npoints(*Handle(H5Pget_virtual_vspace(properties, index)));
  if (wanted <= 0) return true;  // An unlimited mapping takes what there is.
  if (wanted > element_count(shape)) return false;
  const Handle selection(H5Pget_virtual_srcspace(properties, index));
  if (H5Sget_select_type(*selection) != H5S_SEL_HYPERSLABS) return true;
  std::array<hsize_t, H5S_MAX_RANK> first{};
  std::array<hsize_t, H5S_MAX_RANK> last{};
  H5Sget_select_bounds(*selection, first.data(), last.data());
  return std::equal(shape.begin(), shape.end(), last.begin(),
                    [](std::int64_t size, hsize_t bound) { return std::cmp_less(bound, size); });
}

Storage check_virtual_sources(hid_t dataset, hid_t properties, const std::string& name, int depth) {
  constexpr int deepest = 8;
  if (depth > deepest) refuse("{} is a virtual dataset that takes data from itself", name);
  std::size_t count = 0;
  H5Pget_virtual_count(properties, &count);
  const std::size_t rank = shape_of(dataset).size();

  Storage storage;
  std::map<SourceName, Source> sources;
  for (std::size_t i = 0; i < count; ++i) {
    for (const auto& [file, path] : sources_of(dataset, properties, i)) {
      const auto [entry, is_new] = sources.try_emplace({file, path});
      Source& source = entry->second;
      if (is_new) source = check_source(dataset, name, file, path, depth);
      if (!covers_mapping(properties, i, source.shape)) {
        refuse("{} takes more data from {} than that holds", name, source.name);
      }
      storage.files.merge(source.storage.files);
      if (storage.unfinished.empty()) storage.unfinished = source.storage.unfinished;
      if (storage.is_filtered || source.storage.chunk.empty()) continue;
      storage.chunk = source.storage.chunk;
      storage.is_filtered = source.storage.is_filtered;
    }
  }
  // Sources of lower rank are usually frames, stacked along new first axes.
  if (!storage.chunk.empty()) {
    storage.chunk.insert(storage.chunk.begin(), rank, 1);
    storage.chunk.erase(storage.chunk.begin(), storage.chunk.end() - static_cast<std::ptrdiff_t>(rank));
  }
  return storage;
}

/// `held` of the `needed` bytes or chunks are in the file.
void note_gaps(hid_t properties, const std::string& name, hsize_t held, hsize_t needed, Storage& storage) {
  H5D_fill_value_t fill = H5D_FILL_VALUE_UNDEFINED;
  H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
  H5Pfill_value_defined(properties, &fill);
  H5Pget_fill_time(properties, &time);
  // Without a time for filling, the library leaves in the buffer whatever was there.
  if (held >= needed || (fill == H5D_FILL_VALUE_USER_DEFINED && time != H5D_FILL_TIME_NEVER)) return;
  storage.unfinished = name;
  storage.is_blank = held == 0;
}

Storage check_unchunked(hid_t dataset, hid_t properties, const std::string& name) {
  const hsize_t needed = H5Tget_size(*Handle(H5Dget_type(dataset))) * element_count(shape_of(dataset));
  if (H5Pget_external_count(properties) > 0) {
    return {.chunk = {}, .files = check_external_files(dataset, properties, name, needed)};
  }
  const hsize_t held = H5Dget_storage_size(dataset);
  if (held > 0 && held != needed)
    refuse("{} is damaged: it has {} bytes, but its shape needs {}", name, held, needed);
  Storage storage;
  note_gaps(properties, name, held, needed, storage);
  return storage;
}

Storage check_chunked(hid_t dataset, hid_t properties, const std::string& name) {
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  const int rank = H5Pget_chunk(properties, chunk.size(), chunk.data());
  const Shape shape = shape_of(dataset);
  if (rank < 1 || rank != std::ssize(shape) || std::count(chunk.begin(), chunk.begin() + rank, 0) > 0) {
    refuse("{} is damaged: its chunks do not fit its shape", name);
  }
  Storage storage{{chunk.begin(), chunk.begin() + rank}, H5Pget_nfilters(properties) > 0};
  check_shape(name, storage.chunk);
  // H5Dget_space_status is wrong for filtered chunks before release 1.10.9.
  hsize_t held = 0;
  if (H5Dget_num_chunks(dataset, *Handle(H5Dget_space(dataset)), &held) < 0) {
    refuse("{} is damaged: its chunks cannot be listed", name);
  }
  note_gaps(properties, name, held, ChunkGrid(whole_view(nullptr, DType::uint8, shape), storage.chunk).size(),
            storage);
  return storage;
}

Storage check_nested(hid_t dataset, const std::string& name, int depth) {
  const Handle properties(H5Dget_create_plist(dataset));
  if (!properties) refuse("cannot read {}: {}", name, last_error());
  check_shape(name, shape_of(dataset));
  check_filters(*properties, name);
  const H5D_layout_t layout = H5Pget_layout(*properties);
  if (layout == H5D_VIRTUAL) return check_virtual_sources(dataset, *properties, name, depth);
  return (layout == H5D_CHUNKED ? check_chunked : check_unchunked)(dataset, *properties, name);
}

}  // namespace

Storage check_storage(hid_t dataset, const std::string& name) { return check_nested(dataset, name, 0); }

}  // namespace kiln::formats::hdf5
