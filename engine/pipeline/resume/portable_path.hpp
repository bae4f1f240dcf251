// Progress names the files below the first output's folder from there, so that the folder can be moved.
#pragma once

#include <filesystem>
#include <string>

namespace kiln {

/// `home / result` is `path` again. Both must be absolute and normal, unless `home` is empty.
inline std::string portable_path(const std::filesystem::path& path, const std::filesystem::path& home) {
  const std::string folder = home / "";
  return path.native().starts_with(folder) ? path.native().substr(folder.size()) : path.native();
}

}  // namespace kiln
