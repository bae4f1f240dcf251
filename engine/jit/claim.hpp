#pragma once

#include <filesystem>
#include <string>

namespace kiln {

/// Keeps processes that start together, such as the ranks of a job, from all compiling the same kernel. It
/// only saves time: where the folder offers no locks, or the holder seems stuck, the caller goes on without
/// one.
class Claim {
 public:
  /// Waits until no other claim on `key` in `cache_folder` is held. The end of a process releases its claims.
  Claim(const std::filesystem::path& cache_folder, const std::string& key);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  int descriptor_ = -1;
};

}  // namespace kiln
