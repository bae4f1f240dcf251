#include "pipeline/find_pipeline.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;

bool names_a_yaml_file(const fs::path& path) {
  const std::string ending = to_lower(path.extension().string());
  return ending == ".yaml" || ending == ".yml";
}

std::vector<fs::path> shipped_pipelines() {
  std::vector<fs::path> shipped;
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(install_prefix() / "share/kiln/configs", ignored)) {
    if (file.path().extension() == ".yaml") shipped.push_back(file.path());
  }
  std::sort(shipped.begin(), shipped.end());
  return shipped;
}

fs::path find_pipeline(const fs::path& typed) {
  std::error_code ignored;
  // A folder for its results may well have the pipeline's name.
  if (typed.has_parent_path() || (fs::exists(typed, ignored) && !fs::is_directory(typed, ignored)))
    return typed;
  std::vector<std::string> names;
  for (const fs::path& path : shipped_pipelines()) {
    if (path.filename() == typed || path.stem() == typed) return path;
    names.push_back(path.stem());
  }
  refuse("{}: no such file, nor a pipeline that comes with Kiln; {}", typed.string(),
         suggest(typed.stem().string(), names));
}

}  // namespace kiln
