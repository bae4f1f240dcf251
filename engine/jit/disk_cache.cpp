#include "jit/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "core/system.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr const char* entry_ending = ".kernel";
constexpr auto abandoned_after = std::chrono::hours(1);

std::string entry_format() { return fmt::format("kiln-kernel-{}", cache_format_version); }

struct Content {
  FileCondition condition;
  DiskCache::Label label = {};
  Binary binary = {};
};

Content read_entry(const fs::path& path) {
  auto [condition, fields] = read_record(path, entry_format());
  if (condition != FileCondition::sound) return {condition};
  // The key inside catches a sound entry under another's name.
  if (fields.size() != 7 || fields.front() != path.stem().string()) return {FileCondition::damaged};
  return {condition,
          {fields[1], fields[2], fields[3]},
          {std::move(fields[4]), std::move(fields[5]), std::move(fields[6])}};
}

struct Inventory {
  std::vector<DiskCache::File> entries;  // The one used last comes first.
  std::vector<DiskCache::File> temporaries;
};

Inventory list_folder(const fs::path& folder) {
  Inventory listing;
  std::error_code error;
  for (fs::directory_iterator item(folder, error), end; !error && item != end; item.increment(error)) {
    std::error_code no_size;
    std::error_code no_time;
    const DiskCache::File file{item->path(), item->file_size(no_size), item->last_write_time(no_time)};
    if (no_size || no_time || file.path.extension() != entry_ending) continue;  // Vanished, or not Kiln's.
    (file.path.filename().string().starts_with('.') ? listing.temporaries : listing.entries).push_back(file);
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    fail("cannot read {}: {}", folder.string(), error.message());
  }
  std::ranges::sort(listing.entries, std::greater(), &DiskCache::File::last_use);
  return listing;
}

// Says whether it was this process that removed the file.
bool remove_file(const fs::path& path) {
  std::error_code error;
  const bool removed = fs::remove(path, error);
  if (error) fail("cannot remove {}: {}", path.string(), error.message());
  return removed;
}

void remove_entry(const DiskCache::File& file, DiskCache::Removed& removed) {
  if (!remove_file(file.path)) return;
  removed.entries += 1;
  removed.bytes += file.bytes;
}

}  // namespace

DiskCache::DiskCache(const fs::path& cache_folder, std::function<void(std::string)> warn)
    : folder_(cache_folder.empty() ? fs::path() : cache_folder / "kernels"), warn_(std::move(warn)) {
  const auto text = environment("KILN_CACHE_SIZE");
  if (!text) return;
  if (const auto limit = parse_bytes(*text)) {
    size_limit_ = *limit;
  } else {
    warn_once(Trouble::bad_limit, fmt::format("KILN_CACHE_SIZE is '{}', not a size such as 500M; using {}",
                                              *text, format_bytes(size_limit_)));
  }
}

void DiskCache::warn_once(Trouble trouble, const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (reported_.insert(trouble).second && warn_) warn_(message);
}

std::optional<Binary> DiskCache::load(const std::string& key) {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = folder_ / (key + entry_ending);
  Content content = read_entry(path);
  if (content.condition == FileCondition::absent) return std::nullopt;
  if (content.condition != FileCondition::sound) {
    warn_once(Trouble::bad_entry, fmt::format("the cache entry {} is {}; compiling again", path.string(),
                                              name_of(content.condition)));
    return std::nullopt;
  }
  // Eviction goes by this time. A read-only cache serves all the same.
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return std::move(content.binary);
}

void DiskCache::store(const std::string& key, const Label& label, const Binary& binary) try {
  if (folder_.empty()) fail("there is no home folder");
  note_stored(write_record(
      folder_ / (key + entry_ending), entry_format(),
      std::array{key, label.kernel, label.macros, label.target, binary.ptx, binary.cubin, binary.host_code}));
} catch (const Error& error) {
  warn_once(Trouble::unwritable,
            fmt::format("the kernel cache cannot be updated ({}); set KILN_CACHE_DIR to a writable folder",
                        error.what()));
}

// Scanning is slow on network file systems, so it waits until this process has filled the room that it last
// saw, or a sixteenth of the limit, since others write too.
void DiskCache::note_stored(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (bytes < bytes_until_next_scan_) {
    bytes_until_next_scan_ -= bytes;
    return;
  }
  Removed removed;
  bytes_until_next_scan_ = std::min(size_limit_ - shrink_to(size_limit_, removed), size_limit_ / 16);
}

std::size_t DiskCache::shrink_to(std::size_t limit, Removed& removed) const {
  auto [files, temporaries] = list_folder(folder_);
  for (const File& file : temporaries) {
    if (file.last_use < fs::file_time_type::clock::now() - abandoned_after) remove_file(file.path);
  }
  std::size_t total = 0;
  for (const File& file : files) total += file.bytes;
  for (; total > limit; files.pop_back()) {
    remove_entry(files.back(), removed);
    total -= files.back().bytes;
  }
  return total;
}

std::vector<DiskCache::Entry> DiskCache::entries() const {
  std::vector<Entry> found;
  for (const File& file : list_folder(folder_).entries) {
    const auto [condition, label, binary] = read_entry(file.path);
    if (condition == FileCondition::absent) continue;  // Another process has evicted it.
    Entry& entry = found.emplace_back(Entry{file, condition, label, {}});
    if (!binary.ptx.empty()) entry.contents.emplace_back("PTX");
    if (!binary.cubin.empty()) entry.contents.emplace_back("CUBIN");
    if (!binary.host_code.empty()) entry.contents.emplace_back("host code");
  }
  return found;
}

DiskCache::Removed DiskCache::prune() {
  Removed removed;
  for (const Entry& entry : entries()) {
    if (entry.condition == FileCondition::damaged) remove_entry(entry.file, removed);
  }
  shrink_to(size_limit_, removed);
  return removed;
}

DiskCache::Removed DiskCache::clear() {
  Removed removed;
  for (const File& file : list_folder(folder_).entries) remove_entry(file, removed);
  shrink_to(0, removed);
  return removed;
}

}  // namespace kiln
