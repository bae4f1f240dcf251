#include "pipeline/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/files.hpp"
#include "kiln/error.hpp"

namespace kiln {
namespace {

// Calls visit(address in the slab, byte offset in the array, bytes) for each contiguous run of the slab.
template <class Visit>
void for_each_run(const Shape& whole, const ArrayView& slab, Visit visit) {
  std::size_t axis = 0;
  while (axis < whole.size() && slab.shape[axis] == whole[axis]) ++axis;
  auto* data = slab.as<std::byte>();
  if (axis == whole.size()) return visit(data, 0, slab.bytes());
  const std::size_t item = size_of(slab.dtype) * element_count({whole.begin() + axis + 1, whole.end()});
  const std::size_t run = item * slab.shape[axis];
  const std::int64_t runs = element_count({whole.begin(), whole.begin() + axis});
  for (std::int64_t i = 0; i < runs; ++i)
    visit(data + i * run, (i * whole[axis] + slab.offset[axis]) * item, run);
}

[[noreturn]] void fail_scratch(const std::filesystem::path& folder, int cause) {
  fail("cannot use a scratch file in {}: {}; set KILN_SCRATCH_DIR to a folder with room", folder.string(),
       system_message(cause));
}

template <class Transfer>
void transfer_all(Transfer transfer, int file, const std::filesystem::path& folder, std::byte* data,
                  std::size_t offset, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = transfer(file, data + done, bytes - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_scratch(folder, count == 0 ? EIO : errno);
    done += count;
  }
}

}  // namespace

Store::Store(const ArraySpec& spec) : shape_(spec.shape()), memory_(new std::byte[spec.bytes()]) {}

Store::Store(const ArraySpec& spec, const std::filesystem::path& folder)
    : shape_(spec.shape()), folder_(folder) {
  const auto path = temporary_sibling(folder / "scratch");
  file_ = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file_ < 0) fail_scratch(folder, errno);
  unlink(path.c_str());
}

Store::~Store() {
  if (file_ >= 0) close(file_);
}

void Store::write(const ArrayView& slab) {
  for_each_run(shape_, slab, [&](std::byte* data, std::size_t offset, std::size_t bytes) {
    if (!memory_) return transfer_all(pwrite, file_, folder_, data, offset, bytes);
    std::memcpy(&memory_[offset], data, bytes);
  });
}

void Store::read(const ArrayView& slab) const {
  for_each_run(shape_, slab, [&](std::byte* data, std::size_t offset, std::size_t bytes) {
    if (!memory_) return transfer_all(pread, file_, folder_, data, offset, bytes);
    std::memcpy(data, &memory_[offset], bytes);
  });
}

}  // namespace kiln
