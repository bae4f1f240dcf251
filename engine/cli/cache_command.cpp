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
using TuningResults = std::vector<tune::StoredResult>;

void list(const Entries& entries, const TuningResults& tuning) {
  const auto remark = [](FileCondition condition) { return fmt::format("({})", name_of(condition)); };
  std::vector<std::vector<std::string>> rows = {{"kernel", "target", "holds", "size", "macros"}};
  for (const auto& [file, condition, label, contents] : entries) {
    const std::string size = format_bytes(file.bytes);
    if (condition == FileCondition::sound) {
      rows.push_back({label.kernel, label.target, join(contents), size, label.macros});
    } else {
      rows.push_back({remark(condition), "", "", size, file.path.string()});
    }
  }
  if (!entries.empty()) print_table(rows);
  if (tuning.empty()) return;

  rows = {{"tuned", "device", "accuracy", "macros", "facts"}};
  for (const auto& [path, condition, winner] : tuning) {
    const tune::Case& tuned = winner.tuned_for;
    if (condition == FileCondition::sound) {
      rows.push_back({tuned.job, tuned.device, tuned.accuracy, describe_macros(winner.macros),
                      describe_macros(tuned.facts)});
    } else {
      rows.push_back({remark(condition), "", "", "", path.string()});
    }
  }
  if (!entries.empty()) fmt::print("\n");
  print_table(rows);
}

void stats(const DiskCache& cache, const Entries& entries, const TuningResults& tuning) {
  std::size_t bytes = 0;
  for (const auto& entry : entries) bytes += entry.file.bytes;
  print_table({{"folder", cache.folder().string()},
               {"entries", std::to_string(entries.size())},
               {"size", format_bytes(bytes)},
               {"limit", format_bytes(cache.size_limit())},
               {"tuning results", std::to_string(tuning.size())}});
}

void verify(const Entries& entries, const TuningResults& tuning) {
  std::vector<FileCondition> conditions;
  const auto note = [&](FileCondition condition, const std::filesystem::path& path) {
    conditions.push_back(condition);
    if (condition != FileCondition::sound)
      fmt::print("{}: {}\n", name_of(condition), printable(path.string()));
  };
  for (const auto& entry : entries) note(entry.condition, entry.file.path);
  for (const auto& result : tuning) note(result.condition, result.path);
  if (const auto damaged = std::ranges::count(conditions, FileCondition::damaged); damaged > 0)
    fail("{} of {} entries are damaged; `kiln cache prune` removes them", damaged, conditions.size());
  const auto sound = std::ranges::count(conditions, FileCondition::sound);
  if (sound == std::ssize(conditions)) return fmt::print("all {} entries are sound\n", sound);
  fmt::print("{} of {} entries are sound, and the rest cannot be checked\n", sound, conditions.size());
}

void remove_tuning_file(const std::filesystem::path& path, DiskCache::Removed& removed) {
  std::error_code gone;
  const auto bytes = std::filesystem::file_size(path, gone);
  if (!gone && std::filesystem::remove(path)) removed = {removed.entries + 1, removed.bytes + bytes};
}

}  // namespace

void cache(Engine& engine, const std::string& action) {
  DiskCache disk(engine.cache_folder(), [&](const std::string& message) { engine.warn(message); });
  const TuningResults tuning = tune::stored_results(engine.cache_folder());
  if (action == "list") return list(disk.entries(), tuning);
  if (action == "stats") return stats(disk, disk.entries(), tuning);
  if (action == "verify") return verify(disk.entries(), tuning);

  const bool clears = action == "clear";
  DiskCache::Removed removed = clears ? disk.clear() : disk.prune();
  for (const auto& result : tuning) {
    if (clears || result.condition == FileCondition::damaged) remove_tuning_file(result.path, removed);
  }
  if (clears) {
    for (const auto& journal : tune::stored_journals(engine.cache_folder()))
      remove_tuning_file(journal, removed);
  }
  fmt::print("removed {} entries, {}\n", removed.entries, format_bytes(removed.bytes));
}

}  // namespace kiln::cli
