#include <algorithm>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "jit/disk_cache.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

using Entries = std::vector<DiskCache::Entry>;

void list(const Entries& entries) {
  std::vector<std::vector<std::string>> rows = {{"kernel", "target", "holds", "size", "macros"}};
  for (const auto& entry : entries) {
    const std::string size = format_bytes(entry.file.bytes);
    if (entry.damaged) {
      rows.push_back({"(damaged)", "", "", size, entry.file.path.string()});
    } else {
      rows.push_back(
          {entry.label.kernel, entry.label.target, join(entry.contents), size, entry.label.macros});
    }
  }
  if (!entries.empty()) print_table(rows);
}

void stats(const DiskCache& cache, const Entries& entries) {
  std::size_t bytes = 0;
  for (const auto& entry : entries) bytes += entry.file.bytes;
  print_table({{"folder", cache.folder().string()},
               {"entries", std::to_string(entries.size())},
               {"size", format_bytes(bytes)},
               {"limit", format_bytes(cache.size_limit())}});
}

void verify(Entries entries) {
  const std::size_t all = entries.size();
  std::erase_if(entries, [](const auto& entry) { return !entry.damaged; });
  for (const auto& entry : entries) fmt::print("damaged: {}\n", printable(entry.file.path.string()));
  if (!entries.empty())
    fail("{} of {} entries are damaged; `kiln cache prune` removes them", entries.size(), all);
  fmt::print("all {} entries are sound\n", all);
}

}  // namespace

void cache(Engine& engine, const std::string& action) {
  DiskCache disk(engine.cache_folder(), [&](const std::string& message) { engine.warn(message); });
  if (action == "list") return list(disk.entries());
  if (action == "stats") return stats(disk, disk.entries());
  if (action == "verify") return verify(disk.entries());
  const DiskCache::Removed removed = action == "prune" ? disk.prune() : disk.clear();
  fmt::print("removed {} entries, {}\n", removed.entries, format_bytes(removed.bytes));
}

}  // namespace kiln::cli
