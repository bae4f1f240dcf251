#include "jit/claim.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "core/stopwatch.hpp"
#include "jit/cache_folder.hpp"
#include "kiln/error.hpp"

namespace kiln {

Claim::Claim(const std::filesystem::path& cache_folder, const std::string& key) {
  constexpr double patience_seconds = 20;
  if (cache_folder.empty()) return;
  try {
    create_private_folder(cache_folder);
  } catch (const Error&) {
    return;  // Storing the kernel reports this.
  }
  descriptor_ = open((cache_folder / "compiling.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  // Each key has one byte of the empty file, so that nothing piles up.
  struct flock byte {};
  byte.l_type = F_WRLCK;
  byte.l_start = static_cast<off_t>(std::hash<std::string>()(key) % (1U << 30));
  byte.l_len = 1;
  const Stopwatch waited;
  while (fcntl(descriptor_, F_OFD_SETLK, &byte) != 0 && (errno == EAGAIN || errno == EACCES) &&
         waited.seconds() < patience_seconds) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Claim::~Claim() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace kiln
