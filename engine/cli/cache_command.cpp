#include <algorithm>

#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "jit/disk_cache.hpp"
#include "jit/macros.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "tune/winners.hpp"

namespace kiln::cli {
namespace {

using Entries = std::vector<DiskCache::Entry>;

using TuningFiles = std::vector<tune::StoredFile>;

void list(const Entries& entries, const TuningFiles& tuning) {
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

  rows = {{"tuned", "device", "accuracy", "macros", "facts"}};
  for (const auto& file : tuning) {
    if (file.is_damaged()) rows.push_back({"(damaged)", "", "", "", file.path.string()});
    if (!file.winner) continue;
    const tune::Case& tuned = file.winner->tuned_for;
    rows.push_back({tuned.job, tuned.device, tuned.accuracy, describe_macros(file.winner->macros),
                    describe_macros(tuned.facts)});
  }
  if (rows.size() > 1 && !entries.empty()) fmt::print("\n");
  if (rows.size() > 1) print_table(rows);
}

void stats(const DiskCache& cache, const Entries& entries, const TuningFiles& tuning) {
  const auto results = std::ranges::count(tuning, false, &tune::StoredFile::is_journal);
  std::size_t bytes = 0;
  for (const auto& entry : entries) bytes += entry.file.bytes;
  print_table({{"folder", cache.folder().string()},
               {"entries", std::to_string(entries.size())},
               {"size", format_bytes(bytes)},
               {"limit", format_bytes(cache.size_limit())},
               {"tuning results", std::to_string(results)}});
}

void verify(const Entries& entries, const TuningFiles& tuning) {
  std::vector<std::filesystem::path> damaged;
  for (const auto& entry : entries) {
    if (entry.damaged) damaged.push_back(entry.file.path);
  }
  for (const auto& file : tuning) {
    if (file.is_damaged()) damaged.push_back(file.path);
  }
  const std::size_t all = entries.size() + std::ranges::count(tuning, false, &tune::StoredFile::is_journal);
  for (const auto& path : damaged) fmt::print("damaged: {}\n", printable(path.string()));
  if (!damaged.empty())
    fail("{} of {} entries are damaged; `kiln cache prune` removes them", damaged.size(), all);
  fmt::print("all {} entries are sound\n", all);
}

}  // namespace

void cache(Engine& engine, const std::string& action) {
  DiskCache disk(engine.cache_folder(), [&](const std::string& message) { engine.warn(message); });
  const TuningFiles tuning = tune::stored_files(engine.cache_folder());
  if (action == "list") return list(disk.entries(), tuning);
  if (action == "stats") return stats(disk, disk.entries(), tuning);
  if (action == "verify") return verify(disk.entries(), tuning);
  DiskCache::Removed removed = action == "prune" ? disk.prune() : disk.clear();
  for (const auto& file : tuning) {
    if (action == "prune" && !file.is_damaged()) continue;
    std::error_code gone;
    const auto bytes = std::filesystem::file_size(file.path, gone);
    if (!gone && std::filesystem::remove(file.path)) removed = {removed.entries + 1, removed.bytes + bytes};
  }
  fmt::print("removed {} entries, {}\n", removed.entries, format_bytes(removed.bytes));
}

}  // namespace kiln::cli
