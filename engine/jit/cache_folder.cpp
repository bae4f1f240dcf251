#include "jit/cache_folder.hpp"

#include <sys/stat.h>

#include <cerrno>

#include "core/system.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace fs = std::filesystem;

fs::path default_cache_folder() {
  if (const auto folder = environment("KILN_CACHE_DIR")) return fs::absolute(*folder);
  // The XDG specification says to ignore a relative path.
  const fs::path base = environment("XDG_CACHE_HOME").value_or("");
  if (base.is_absolute()) return base / "kiln";
  if (const auto home = environment("HOME")) return fs::absolute(*home) / ".cache" / "kiln";
  return {};
}

void create_private_folder(const fs::path& path) {
  std::error_code ignored;
  if (path.empty() || fs::exists(path, ignored)) return;
  if (path.has_relative_path()) create_private_folder(path.parent_path());
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    fail("cannot create {}: {}", path.string(), system_message(errno));
  }
}

}  // namespace kiln
