#include "formats/shared_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <vector>

#include "kiln/error.hpp"
#include "kiln/parts.hpp"

namespace kiln::formats {
namespace {

constexpr std::int64_t window_bytes = std::int64_t{2} << 20;

/// The parts of extents that lie in one window of the file, which is the work of one thread.
using FileWindow = std::vector<Extent>;

std::vector<FileWindow> cut_into_windows(std::span<const Extent> extents) {
  std::vector<FileWindow> windows;
  for (auto [offset, bytes] : extents) {
    while (!bytes.empty()) {
      if (windows.empty() || windows.back()[0].offset / window_bytes != offset / window_bytes)
        windows.emplace_back();
      const std::int64_t count = std::min(std::ssize(bytes), window_bytes - offset % window_bytes);
      windows.back().push_back({offset, bytes.first(count)});
      offset += count;
      bytes = bytes.subspan(count);
    }
  }
  return windows;
}

int open_flags(const Destination& destination, Opening opening) {
  // For a file that may be read, NFS fetches the rest of a page and sends all of it back, over the bytes that
  // another host has written since.
  if (opening == Opening::create) return O_WRONLY | O_CREAT;
  require_staged(destination);
  return O_WRONLY;
}

}  // namespace

SharedFile::SharedFile(const Destination& destination, std::int64_t size, Opening opening)
    : file_(destination, open_flags(destination, opening)) {
  if (opening == Opening::join) {
    // So it does with pages that this host has read before.
    if (!file_.is_local()) ::posix_fadvise(file_.descriptor(), 0, 0, POSIX_FADV_DONTNEED);
    if (file_.size() < size)
      fail("cannot go on writing {}: {} has been cut short", file_.name(), destination.staged.string());
  } else if (file_.size() < size) {
    file_.resize(size);
  }
}

void SharedFile::write(std::span<const Extent> extents) const {
  const std::vector<FileWindow> windows = cut_into_windows(extents);
  parallel_for(windows.size(), [&](std::size_t i) {
    for (const auto& [offset, bytes] : windows[i]) file_.write(offset, bytes.data(), bytes.size());
  });
}

void SharedFile::flush() const { file_.flush(); }

void require_staged(const Destination& destination) {
  std::error_code error;
  if (std::filesystem::exists(destination.staged, error)) return;
  fail(
      "cannot go on writing {}: its unfinished form {} is not there; all hosts of a run must share that "
      "folder",
      destination.shown.string(), destination.staged.string());
}

}  // namespace kiln::formats
