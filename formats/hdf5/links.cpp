#include "formats/hdf5/links.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>
#include <vector>

#include "kiln/text.hpp"

namespace kiln::formats::hdf5 {
namespace {

/// The library's own limit.
constexpr int most_links = 16;

std::optional<DeadEnd> follow(hid_t start, const std::string& path, int links_left);

DeadEnd explain_external_link(hid_t group, const std::string& file, const std::string& target,
                              int links_left) {
  const auto found = find_linked_file(group, file, "HDF5_EXT_PREFIX");
  if (!found) {
    const auto expected = (file_of(group).parent_path() / file).lexically_normal();
    return {true, fmt::format("it links to the file {}, which is missing", expected.string()), file};
  }
  const Handle other(H5Fopen(found->c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (!other) {
    return {true, fmt::format("it links to {}, which cannot be opened: {}", found->string(), last_error())};
  }
  DeadEnd end = follow(*other, target, links_left).value_or(DeadEnd{true, "it cannot be opened"});
  return {true, fmt::format("it links to {} in {}, but {}", target, found->string(), end.cause),
          std::move(end.missing_file)};
}

struct Link {
  std::string file;  ///< Empty for a soft link.
  std::string target;
};

/// Null unless `name` is a soft or an external link.
std::optional<Link> read_link(hid_t group, const std::string& name) {
  H5L_info_t link{};
  if (H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT) < 0 || link.type == H5L_TYPE_HARD)
    return std::nullopt;
  std::vector<char> value(link.u.val_size + 1);
  H5Lget_val(group, name.c_str(), value.data(), link.u.val_size, H5P_DEFAULT);
  if (link.type == H5L_TYPE_SOFT) return Link{"", value.data()};
  const char* file = nullptr;
  const char* target = nullptr;
  if (H5Lunpack_elink_val(value.data(), link.u.val_size, nullptr, &file, &target) < 0) return std::nullopt;
  return Link{file, target};
}

/// Why the link `name`, which has just failed to open, leads nowhere.
DeadEnd explain_link(hid_t group, const std::string& name, int links_left) {
  const std::string error = last_error();
  const std::optional<Link> link = read_link(group, name);
  if (links_left == 0 || !link) return {true, error};
  if (!link->file.empty()) return explain_external_link(group, link->file, link->target, links_left - 1);
  DeadEnd end = follow(group, link->target, links_left - 1).value_or(DeadEnd{true, error});
  if (!end.is_broken_link) return {true, fmt::format("it links to {}, but {}", link->target, end.cause)};
  return end;
}

std::optional<DeadEnd> follow(hid_t start, const std::string& path, int links_left) {
  Handle group(H5Oopen(start, path.starts_with('/') ? "/" : ".", H5P_DEFAULT));
  for (const std::string& name : split_at(path, '/')) {
    if (name.empty() || name == ".") continue;
    if (H5Iget_type(*group) != H5I_GROUP || H5Lexists(*group, name.c_str(), H5P_DEFAULT) <= 0) {
      return DeadEnd{false, fmt::format("there is no '{}'", name)};
    }
    Handle next(H5Oopen(*group, name.c_str(), H5P_DEFAULT));
    if (!next) return explain_link(*group, name, links_left);
    group = std::move(next);
  }
  return std::nullopt;
}

}  // namespace

std::optional<DeadEnd> find_dead_end(hid_t start, const std::string& path) {
  return follow(start, path, most_links);
}

Files files_on_path(hid_t start, const std::string& path) {
  Files files = {file_of(start)};
  Handle group(H5Oopen(start, path.starts_with('/') ? "/" : ".", H5P_DEFAULT));
  for (const std::string& name : split_at(path, '/')) {
    if (name.empty() || name == ".") continue;
    Handle next(H5Oopen(*group, name.c_str(), H5P_DEFAULT));
    if (!next) break;
    files.insert(file_of(*next));
    // A link may lead through files that hold only further links.
    const std::optional<Link> link = read_link(*group, name);
    if (link && link->file.empty()) {
      files.merge(files_on_path(*group, link->target));
    } else if (const auto found =
                   link ? find_linked_file(*group, link->file, "HDF5_EXT_PREFIX") : std::nullopt) {
      const Handle other(H5Fopen(found->c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
      if (other) files.merge(files_on_path(*other, link->target));
    }
    group = std::move(next);
  }
  return files;
}

std::optional<std::filesystem::path> find_linked_file(hid_t object, const std::filesystem::path& name,
                                                      const char* variable) {
  std::vector<std::filesystem::path> places;
  if (name.is_absolute()) places.push_back(name);
  const std::filesystem::path relative = name.is_absolute() ? name.filename() : name;
  const std::filesystem::path owner = file_of(object);
  const char* setting = std::getenv(variable);
  const std::string search_path = setting != nullptr ? setting : "";
  for (const std::string& folder : split_at(search_path, ':')) places.push_back(folder / relative);
  // The library knows this word only in a setting that is one folder.
  if (constexpr std::string_view origin = "${ORIGIN}"; search_path.starts_with(origin)) {
    places.push_back((owner.parent_path() / ".").concat(search_path.substr(origin.size())) / relative);
  }

  std::error_code error;
  places.push_back(owner.parent_path() / relative);
  places.push_back(relative);
  places.push_back(std::filesystem::canonical(owner, error).parent_path() / relative);
  for (const auto& place : places) {
    if (std::filesystem::is_regular_file(place, error)) return place;
  }
  return std::nullopt;
}

}  // namespace kiln::formats::hdf5
