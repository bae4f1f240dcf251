#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "jit/cache_folder.hpp"
#include "jit/record.hpp"

namespace kiln {

/// Of the entries and their keys, so that releases which differ in it never meet in one file.
inline constexpr int cache_format_version = 1;

/// Compiled kernels in `kernels/` of the cache folder. Threads and processes share it, and need no lock to do
/// so.
class DiskCache {
 public:
  /// What an entry was first compiled for, in words for people.
  struct Label {
    std::string kernel;
    std::string macros;  ///< "BLOCK=256 MODE=fast".
    std::string target;
  };
  struct File {
    std::filesystem::path path;
    std::size_t bytes = 0;
    std::filesystem::file_time_type last_use;
  };
  struct Entry {
    File file;
    FileCondition condition = FileCondition::sound;  ///< Unless it is sound, the rest is empty.
    Label label;
    std::vector<std::string> contents;  ///< Of "PTX", "CUBIN" and "host code".
  };
  struct Removed {
    std::size_t entries = 0;
    std::size_t bytes = 0;
  };

  /// `warn` hears once of each kind of trouble. Nothing is created until something is stored.
  DiskCache(const std::filesystem::path& cache_folder, std::function<void(std::string)> warn);

  // For compiling: any trouble is a warning. `key` is a digest.
  std::optional<Binary> load(const std::string& key);
  void store(const std::string& key, const Label& label, const Binary& binary);

  // For `kiln cache`: these fail if the folder cannot be read or an entry cannot be removed.
  /// Reads and verifies every entry. The one used last comes first.
  [[nodiscard]] std::vector<Entry> entries() const;
  /// Removes damaged entries, abandoned temporary files, and the longest unused entries beyond the limit.
  Removed prune();
  Removed clear();

  /// Where the entries are; empty if there is no cache folder.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// $KILN_CACHE_SIZE, else 1 GiB.
  [[nodiscard]] std::size_t size_limit() const { return size_limit_; }

 private:
  enum class Trouble { bad_limit, bad_entry, unwritable };

  void warn_once(Trouble trouble, const std::string& message);
  void note_stored(std::size_t bytes);
  /// Returns the size of the entries that are left.
  std::size_t shrink_to(std::size_t limit, Removed& removed) const;

  std::filesystem::path folder_;
  std::function<void(std::string)> warn_;
  std::size_t size_limit_ = std::size_t{1} << 30;
  std::mutex mutex_;
  std::set<Trouble> reported_;
  std::size_t bytes_until_next_scan_ = 0;
};

}  // namespace kiln
