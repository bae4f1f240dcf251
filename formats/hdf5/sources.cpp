#include "formats/hdf5/sources.hpp"

#include "formats/hdf5/links.hpp"

namespace kiln::formats::hdf5 {
namespace {

/// A source's name with "%%" resolved, and with `block` in place of "%b".
std::string source_name_of(std::string name, std::int64_t block) {
  for (std::size_t at = 0; (at = name.find('%', at)) != std::string::npos; ++at) {
    name.replace(at, 2, name[at + 1] == 'b' ? std::to_string(block) : "%");
  }
  return name;
}

bool has_source(hid_t dataset, const std::string& file, const std::string& path) {
  const auto found = find_source_file(dataset, file);
  if (!found) return false;
  const Handle source_file(H5Fopen(found->c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  return source_file && !find_dead_end(*source_file, path);
}

}  // namespace

std::vector<SourceName> sources_of(hid_t dataset, hid_t properties, std::size_t index) {
  const std::string file = get_name(
      [&](char* text, std::size_t size) { return H5Pget_virtual_filename(properties, index, text, size); });
  const std::string path = get_name(
      [&](char* text, std::size_t size) { return H5Pget_virtual_dsetname(properties, index, text, size); });
  const auto at = [&](std::int64_t block) {
    return std::pair(source_name_of(file, block), source_name_of(path, block));
  };
  if (at(0) == at(1)) return {at(0)};
  std::vector<SourceName> sources;
  for (auto next = at(0); has_source(dataset, next.first, next.second); next = at(std::ssize(sources))) {
    sources.push_back(next);
  }
  return sources;
}

std::optional<std::filesystem::path> find_source_file(hid_t dataset, const std::string& file) {
  return file == "." ? file_of(dataset) : find_linked_file(dataset, file, "HDF5_VDS_PREFIX");
}

}  // namespace kiln::formats::hdf5
