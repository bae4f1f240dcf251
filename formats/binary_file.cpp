#include "formats/binary_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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

BinaryFile::BinaryFile(const Destination& destination)
    : name_(destination.shown.string()),
      descriptor_(::open(destination.staged.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("cannot write {}: {}", name_, system_message(errno));
}

BinaryFile::~BinaryFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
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

void BinaryFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("cannot write {}: {}", name_, system_message(errno));
}

}  // namespace kiln::formats
