#include "pipeline/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "core/files.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace {

[[noreturn]] void fail_scratch(const std::filesystem::path& folder, int cause) {
  fail("cannot use a scratch file in {}: {}; set KILN_SCRATCH_DIR to a folder with room", folder.string(),
       system_message(cause));
}

template <class Transfer, class Byte>
void transfer_all(Transfer transfer, int file, const std::filesystem::path& folder, Byte* data,
                  std::size_t offset, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = transfer(file, data + done, bytes - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_scratch(folder, count == 0 ? EIO : errno);
    done += count;
  }
}

}  // namespace

ScratchFile::ScratchFile(std::filesystem::path folder) : folder_(std::move(folder)) {
  const auto path = temporary_sibling(folder_ / "scratch");
  file_ = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file_ < 0) fail_scratch(folder_, errno);
  unlink(path.c_str());
}

ScratchFile::ScratchFile(std::filesystem::path folder, const std::string& name, bool may_create)
    : folder_(std::move(folder)),
      file_(open((folder_ / name).c_str(), O_RDWR | O_CLOEXEC | (may_create ? O_CREAT : 0), 0666)) {
  if (file_ < 0 && errno == ENOENT && !may_create)
    fail("cannot open {}; all ranks must see that folder", (folder_ / name).string());
  if (file_ < 0) fail_scratch(folder_, errno);
}

void ScratchFile::flush() {
  if (close(fcntl(file_, F_DUPFD_CLOEXEC, 0)) != 0) fail_scratch(folder_, errno);
}

ScratchFile::~ScratchFile() { close(file_); }

void ScratchFile::resize(std::size_t bytes) {
  if (ftruncate(file_, static_cast<off_t>(bytes)) != 0) fail_scratch(folder_, errno);
}

void ScratchFile::write(std::size_t offset, const void* data, std::size_t bytes) {
  transfer_all(pwrite, file_, folder_, static_cast<const std::byte*>(data), offset, bytes);
}

void ScratchFile::read(std::size_t offset, void* data, std::size_t bytes) const {
  transfer_all(pread, file_, folder_, static_cast<std::byte*>(data), offset, bytes);
}

}  // namespace kiln
