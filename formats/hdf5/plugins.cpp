#include "formats/hdf5/plugins.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>

#include "kiln/text.hpp"

namespace kiln::formats::hdf5 {
namespace {

using Folders = std::vector<std::filesystem::path>;

struct KnownFilter {
  H5Z_filter_t id;
  const char* name;
  const char* debian_package;
};

const KnownFilter* find_known(H5Z_filter_t filter) {
  static constexpr std::array<KnownFilter, 5> known = {
      {{filter_id::bzip2, "bzip2", "hdf5-filter-plugin"},
       {filter_id::lzf, "LZF", "hdf5-plugin-lzf"},
       {filter_id::blosc, "Blosc", "hdf5-filter-plugin-blosc-serial"},
       {filter_id::lz4, "LZ4", "hdf5-filter-plugin"},
       {filter_id::bitshuffle, "bitshuffle", "bitshuffle"}}};
  const auto* found = std::ranges::find(known, filter, &KnownFilter::id);
  return found == known.end() ? nullptr : found;
}

std::string environment_text(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? text : "";
}

/// Sorted, and none if there is no such folder.
std::set<std::filesystem::path> entries_of(const std::filesystem::path& folder) {
  std::error_code error;
  return {std::filesystem::directory_iterator(folder, error), {}};
}

void add_folders_under(const std::filesystem::path& prefix, Folders& folders) {
  // A relative prefix would load code from wherever the run starts.
  if (!prefix.is_absolute()) return;
  for (const char* place : {"lib/hdf5/plugin", "lib64/hdf5/plugin", "hdf5/lib/plugin"})
    folders.push_back(prefix / place);
  for (const std::filesystem::path& python : entries_of(prefix / "lib")) {
    if (!python.filename().string().starts_with("python3")) continue;
    for (const char* packages : {"site-packages", "dist-packages"})
      folders.push_back(python / packages / "hdf5plugin/plugins");
  }
}

// A notebook's environment is seldom active. In a wheel, this library is site-packages/kiln/lib's.
void add_folder_beside_wheel(Folders& folders) {
  Dl_info library{};
  if (::dladdr(reinterpret_cast<void*>(&environment_text), &library) == 0) return;
  std::error_code ignored;
  const auto package = std::filesystem::canonical(library.dli_fname, ignored).parent_path().parent_path();
  if (package.is_absolute() && std::filesystem::exists(package / "__init__.py", ignored)) {
    folders.push_back(package.parent_path() / "hdf5plugin/plugins");
  }
}

Folders plugin_folders() {
  Folders folders;
  const std::string listed = environment_text("HDF5_PLUGIN_PATH") + ":" + H5_DEFAULT_PLUGINDIR;
  for (const std::string& folder : split_at(listed, ':')) folders.emplace_back(folder);
  add_folder_beside_wheel(folders);
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) add_folders_under(environment_text(name), folders);
  add_folders_under(std::filesystem::path(environment_text("HOME")) / ".local", folders);
  for (const char* prefix : {"/usr/local", "/usr"}) add_folders_under(prefix, folders);
  return folders;
}

/// A library that has the filter stays loaded.
std::optional<FilterPlugin> load_plugin(const std::filesystem::path& file, H5Z_filter_t filter) {
  void* library = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return std::nullopt;
  const auto type = reinterpret_cast<H5PL_type_t (*)()>(::dlsym(library, "H5PLget_plugin_type"));
  const auto describe = reinterpret_cast<const void* (*)()>(::dlsym(library, "H5PLget_plugin_info"));
  const bool is_filter = type != nullptr && describe != nullptr && type() == H5PL_TYPE_FILTER;
  const auto* info = static_cast<const H5Z_class2_t*>(is_filter ? describe() : nullptr);
  if (info != nullptr && info->id == filter && H5Zregister(info) >= 0) {
    return FilterPlugin{info->filter,
                        reinterpret_cast<void (*)(int)>(::dlsym(library, "omp_set_num_threads"))};
  }
  ::dlclose(library);
  return std::nullopt;
}

}  // namespace

const FilterPlugin* find_filter_plugin(H5Z_filter_t filter) {
  static std::map<H5Z_filter_t, FilterPlugin> loaded;
  if (const auto found = loaded.find(filter); found != loaded.end()) return &found->second;
  unsigned allowed = 0;
  H5PLget_loading_state(&allowed);
  if (filter < H5Z_FILTER_RESERVED || (allowed & H5PL_FILTER_PLUGIN) == 0) return nullptr;
  for (const std::filesystem::path& folder : plugin_folders()) {
    for (const std::filesystem::path& file : entries_of(folder)) {
      if (file.filename().string().find(".so") == std::string::npos) continue;
      if (const auto plugin = load_plugin(file, filter)) return &(loaded[filter] = *plugin);
    }
  }
  return nullptr;
}

std::string plugin_advice(H5Z_filter_t filter) {
  const KnownFilter* known = find_known(filter);
  return fmt::format(
      "{}`pip install hdf5plugin` brings most filters; or set HDF5_PLUGIN_PATH to its plugin's folder",
      known != nullptr ? fmt::format("on Debian and Ubuntu it is in the package {}; ", known->debian_package)
                       : "");
}

std::string filter_name(H5Z_filter_t filter, const std::string& label) {
  const KnownFilter* known = find_known(filter);
  return known != nullptr ? known->name : !label.empty() ? label : "unnamed";
}

}  // namespace kiln::formats::hdf5
