#include "formats/binary_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "kiln/error.hpp"

namespace kiln::formats {

BinaryFile::BinaryFile(const std::filesystem::path& path) : name_(path.string()) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) refuse("cannot read {}: {}", name_, system_message(errno));
  if (S_ISDIR(status.st_mode)) refuse("cannot read {}: it is a folder", name_);
  if (!S_ISREG(status.st_mode)) refuse("cannot read {}: it is not a regular file", name_);
  size_ = status.st_size;
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) refuse("cannot read {}: {}", name_, system_message(errno));
}

BinaryFile::BinaryFile(const Destination& destination) : BinaryFile(destination, O_RDWR | O_CREAT) {}

BinaryFile::BinaryFile(const Destination& destination, int flags)
    : name_(destination.shown.string()),
      descriptor_(::open(destination.staged.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("cannot write {}: {}", name_, system_message(errno));
  if (struct stat status{}; ::fstat(descriptor_, &status) == 0) size_ = status.st_size;
}

BinaryFile::~BinaryFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool BinaryFile::is_local() const {
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  constexpr std::array<std::uint32_t, 7> local = {TMPFS_MAGIC,       EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,
                                                  BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC,
                                                  zfs_magic};
  struct statfs system {};
  return ::fstatfs(descriptor_, &system) == 0 &&
         std::ranges::count(local, static_cast<std::uint32_t>(system.f_type)) > 0;
}

void BinaryFile::require(std::int64_t offset, std::size_t bytes) const {
  if (offset < 0 || offset > size_ || std::cmp_greater(bytes, size_ - offset)) {
    refuse("{} is truncated: it has {} bytes, but should hold {} from byte {} on", name_, size_, bytes,
           offset);
  }
}

void BinaryFile::read(std::int64_t offset, void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = ::pread(descriptor_, static_cast<char*>(data) + done, bytes - done, offset + done);
    if (count == 0) refuse("{} is truncated: it ends before byte {}", name_, offset + bytes);
    if (count < 0 && errno != EINTR) fail("cannot read {}: {}", name_, system_message(errno));
    if (count > 0) done += count;
  }
}

std::string BinaryFile::read(std::int64_t offset, std::size_t bytes) const {
  require(offset, bytes);
  std::string content(bytes, '\0');
  read(offset, content.data(), bytes);
  return content;
}

void BinaryFile::write(std::int64_t offset, const void* data, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        ::pwrite(descriptor_, static_cast<const char*>(data) + done, bytes - done, offset + done);
    if (count < 0 && errno != EINTR) fail("cannot write {}: {}", name_, system_message(errno));
    if (count > 0) done += count;
  }
}

void BinaryFile::resize(std::int64_t bytes) const {
  while (::ftruncate(descriptor_, bytes) != 0) {
    if (errno != EINTR) fail("cannot write {}: {}", name_, system_message(errno));
  }
}

void BinaryFile::flush() const {
  // Some file systems have nothing to synchronise, and say so with EINVAL.
  while (!is_local() && ::fdatasync(descriptor_) != 0 && errno != EINVAL) {
    if (errno != EINTR) fail("cannot write {}: {}", name_, system_message(errno));
  }
}

void BinaryFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("cannot write {}: {}", name_, system_message(errno));
}

}  // namespace kiln::formats
