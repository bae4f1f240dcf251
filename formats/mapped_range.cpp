#include "formats/mapped_range.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>

namespace kiln::formats {
namespace {

constexpr std::int64_t huge_page = std::int64_t{2} << 20;
// Older C libraries lack the names MADV_POPULATE_WRITE and MADV_COLLAPSE.
constexpr int populate_for_writing = 23;
constexpr int collapse_into_huge_pages = 25;

Range widened(Range bytes, std::int64_t page) {
  return {bytes.begin / page * page, round_up(bytes.end, page)};
}

}  // namespace

bool lives_in_memory(const std::filesystem::path& path) {
  struct statfs system {};
  return ::statfs(std::filesystem::absolute(path).parent_path().c_str(), &system) == 0 &&
         system.f_type == TMPFS_MAGIC;
}

MappedRange::MappedRange(const BinaryFile& file, std::int64_t file_bytes, Range bytes)
    : file_bytes_(file_bytes),
      mapped_(widened(bytes, huge_page)),
      room_(::mmap(nullptr, mapped_.size() + huge_page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
  if (room_ == MAP_FAILED) return;
  auto* aligned = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<std::intptr_t>(room_), huge_page));
  if (::mmap(aligned, mapped_.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.descriptor(),
             mapped_.begin) != MAP_FAILED) {
    start_ = aligned;
  }
}

MappedRange::~MappedRange() {
  if (room_ != MAP_FAILED) ::munmap(room_, mapped_.size() + huge_page);
}

std::byte* MappedRange::acquire(Range bytes) const {
  if (start_ == nullptr) return nullptr;
  // Most systems give tmpfs no huge pages unasked, but they will turn a small page and the hole around it
  // into one. Where they do not, the small ones serve.
  Range huge = widened(bytes, huge_page);
  huge.end = std::min(huge.end, file_bytes_ / huge_page * huge_page);
  for (std::int64_t first = huge.begin; first < huge.end; first += huge_page) {
    if (!advise({first, first + 1}, populate_for_writing)) return nullptr;
  }
  if (huge.size() > 0) static_cast<void>(advise(huge, collapse_into_huge_pages));
  return advise(bytes, populate_for_writing) ? start_ + (bytes.begin - mapped_.begin) : nullptr;
}

void MappedRange::release(Range bytes) const { static_cast<void>(advise(bytes, MADV_DONTNEED)); }

bool MappedRange::advise(Range bytes, int advice) const {
  const Range pages = widened(bytes, ::getpagesize());
  return ::madvise(start_ + (pages.begin - mapped_.begin), pages.size(), advice) == 0;
}

}  // namespace kiln::formats
