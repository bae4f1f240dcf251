// Following paths, and saying where one ends if it leads nowhere. These functions expect a Lock to be held.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "formats/array_reader.hpp"
#include "formats/hdf5/library.hpp"

namespace kiln::formats::hdf5 {

/// Where a path stops short.
struct DeadEnd {
  bool is_broken_link = false;  ///< Otherwise a name is simply not there.
  std::string cause;
  std::string missing_file = {};
};

/// Null if `path` leads from `start` to an object.
std::optional<DeadEnd> find_dead_end(hid_t start, const std::string& path);

/// The files that `path` passes through on its way from `start` to an object, the first and last included.
Files files_on_path(hid_t start, const std::string& path);

/// Finds the file that `object` calls `name` as the library does, with `variable` naming its search path.
std::optional<std::filesystem::path> find_linked_file(hid_t object, const std::filesystem::path& name,
                                                      const char* variable);

}  // namespace kiln::formats::hdf5
