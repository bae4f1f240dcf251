#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "formats/binary_file.hpp"
#include "formats/hdf5.hpp"
#include "formats/hdf5/dataset.hpp"
#include "formats/hdf5/links.hpp"
#include "formats/hdf5/storage.hpp"
#include "formats/hdf5/types.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

using hdf5::Handle;
using hdf5::Lock;

/// The same for all links to an object.
using Identity = std::tuple<std::filesystem::path, unsigned long, unsigned long>;

Identity identity_of(hid_t object) {
  // Its successors differ in every release of the library.
  H5G_stat_t status{};
  H5Gget_objinfo(object, ".", true, &status);
  std::error_code error;
  return {std::filesystem::canonical(hdf5::file_of(object), error), status.objno[0], status.objno[1]};
}

std::vector<std::string> names_in(hid_t group) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names);
  return names;
}

std::optional<std::string> only(const std::vector<std::string>& texts) {
  return texts.size() == 1 ? std::optional(texts[0]) : std::nullopt;
}

/// Follows the `default` attributes from the root to a group with a `signal`.
std::optional<std::string> nexus_signal(const Hdf5File& file, hid_t root) {
  constexpr int deepest = 8;
  std::string group = "/";
  for (int depth = 0; depth < deepest; ++depth) {
    if (const auto signal = file.attribute(group, "signal")) return group + *signal;
    auto next = file.attribute(group, "default");
    if (!next && depth == 0) next = only(names_in(root));
    if (!next) break;
    group = (next->starts_with('/') ? "" : group) + *next + "/";
  }
  return std::nullopt;
}

std::vector<Hdf5Dataset> numeric_datasets(Hdf5Contents contents) {
  std::erase_if(contents.datasets, [](const Hdf5Dataset& dataset) { return !dataset.is_numeric; });
  std::ranges::stable_sort(contents.datasets, std::greater(),
                           [](const Hdf5Dataset& dataset) { return dataset.shape.size(); });
  return contents.datasets;
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path) : name_(BinaryFile(path).name()) {
  const Lock lock;
  if (H5Fis_hdf5(path.c_str()) == 0) refuse("{} is not an HDF5 file", name_);
  file_ = std::make_unique<Handle>(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!*file_) refuse("cannot read {}: {}", name_, hdf5::last_error());
}

Hdf5File::~Hdf5File() = default;

bool Hdf5File::has(const std::string& path) const {
  const Lock lock;
  const auto end = hdf5::find_dead_end(**file_, path);
  return !end || end->is_broken_link;
}

Hdf5Contents Hdf5File::contents() const {
  const Lock lock;
  Hdf5Contents contents;
  std::set<std::string> missing_files;
  std::map<Identity, std::size_t> datasets;
  std::set<Identity> groups;
  // Breadth first, so that each object's first path is its shortest.
  for (std::deque<std::string> paths = {"/"}; !paths.empty(); paths.pop_front()) {
    const std::string& path = paths.front();
    const Handle object(H5Oopen(**file_, path.c_str(), H5P_DEFAULT));
    if (!object) {
      const auto end = hdf5::find_dead_end(**file_, path);
      if (end && !end->missing_file.empty()) missing_files.insert(end->missing_file);
    } else if (H5Iget_type(*object) == H5I_DATASET) {
      const auto [entry, is_new] = datasets.try_emplace(identity_of(*object), contents.datasets.size());
      if (is_new) {
        const bool is_numeric = hdf5::dtype_of(*Handle(H5Dget_type(*object))).has_value();
        contents.datasets.push_back({{}, hdf5::shape_of(*object), is_numeric});
      }
      contents.datasets[entry->second].paths.push_back(path);
    } else if (H5Iget_type(*object) == H5I_GROUP && groups.insert(identity_of(*object)).second) {
      for (const std::string& name : names_in(*object)) {
        paths.push_back(fmt::format("{}/{}", path == "/" ? "" : path, name));
      }
    }
  }
  contents.missing_files.assign(missing_files.begin(), missing_files.end());
  return contents;
}

std::optional<std::string> Hdf5File::text(const std::string& path) const {
  const Lock lock;
  const Handle dataset(H5Dopen2(**file_, path.c_str(), H5P_DEFAULT));
  return dataset ? only(hdf5::read_text_dataset(*dataset)) : std::nullopt;
}

std::optional<std::string> Hdf5File::attribute(const std::string& path, const std::string& name) const {
  const Lock lock;
  const Handle object(H5Oopen(**file_, path.c_str(), H5P_DEFAULT));
  return object ? only(hdf5::read_text_attribute(*object, name)) : std::nullopt;
}

std::optional<double> Hdf5File::number(const std::string& path) const {
  if (const auto spelt = text(path)) return parse_number(*spelt);
  try {
    const std::vector<double> values = open(path)->read_numbers();
    if (values.empty() || std::ranges::count(values, values[0]) != std::ssize(values)) return std::nullopt;
    return std::isfinite(values[0]) ? std::optional(values[0]) : std::nullopt;
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return std::nullopt;
  }
}

std::unique_ptr<ArrayReader> Hdf5File::open(const std::string& path, Unwritten unwritten) const {
  const Lock lock;
  const std::string name = fmt::format("{}:{}", name_, path);
  const auto end = hdf5::find_dead_end(**file_, path);
  if (end && end->is_broken_link) refuse("cannot read {}: {}", name, end->cause);
  if (end || H5Iget_type(*Handle(H5Oopen(**file_, path.c_str(), H5P_DEFAULT))) != H5I_DATASET) {
    refuse("{} has no dataset {}; it has {}", name_, path, list_datasets(numeric_datasets(contents())));
  }
  return hdf5::open_dataset(**file_, path, name, unwritten);
}

bool Hdf5File::is_blank(const std::string& path) const {
  const Lock lock;
  const Handle dataset(H5Dopen2(**file_, path.c_str(), H5P_DEFAULT));
  return dataset && hdf5::check_storage(*dataset, fmt::format("{}:{}", name_, path)).is_blank;
}

std::string Hdf5File::default_dataset() const {
  const Lock lock;
  if (const auto signal = nexus_signal(*this, **file_); signal && has(*signal)) return *signal;

  const Hdf5Contents all = contents();
  const std::vector<Hdf5Dataset> numeric = numeric_datasets(all);
  // Single numbers beside one array are notes about it.
  const bool is_obvious =
      numeric.size() == 1 || (numeric.size() > 1 && !numeric[0].shape.empty() && numeric[1].shape.empty());
  if (is_obvious && all.missing_files.empty()) return numeric[0].paths[0];
  refuse(
      "cannot tell which dataset of {} to read; set `dataset`. It has {}{}", name_, list_datasets(numeric),
      all.missing_files.empty() ? "" : ", and links to files that are missing: " + join(all.missing_files));
}

std::string list_datasets(const std::vector<Hdf5Dataset>& datasets) {
  constexpr std::size_t most = 12;
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < std::min(datasets.size(), most); ++i) {
    const Shape& shape = datasets[i].shape;
    entries.push_back(datasets[i].paths[0] + " " + Value::list_of(shape).to_string());
  }
  if (datasets.size() > most) entries.push_back(fmt::format("and {} more", datasets.size() - most));
  return entries.empty() ? "none" : join(entries);
}

}  // namespace kiln::formats
