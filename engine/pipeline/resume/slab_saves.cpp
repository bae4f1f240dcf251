#include "pipeline/resume/slab_saves.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "core/interrupt.hpp"
#include "pipeline/resume/packing.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view save_prefix = "slab-";
// Saving then takes about 2% of the time.
constexpr double work_per_save = 50;

struct SavedSlab {
  std::filesystem::path file;
  int step = 0;
  Range items = {};
};

std::vector<SavedSlab> saved_slabs(const fs::path& folder) {
  std::vector<SavedSlab> saves;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(save_prefix)) continue;
    SavedSlab save{entry.path()};
    const char* next = name.data() + save_prefix.size();
    const char* const end = name.data() + name.size();
    const auto read = [&](auto& number) {
      next = std::from_chars(next, end, number).ptr;
      if (next != end) ++next;
    };
    read(save.step);
    read(save.items.begin);
    read(save.items.end);
    saves.push_back(std::move(save));
  }
  return saves;
}

}  // namespace

SlabSaves::SlabSaves(fs::path folder, int step, bool stops, std::function<void(const std::string&)> warn)
    : folder_(std::move(folder)), step_(step), stops_(stops), warn_(std::move(warn)) {
  for (const SavedSlab& save : saved_slabs(folder_)) {
    if (save.step == step) inherited_.push_back(save.items);
  }
}

std::optional<Snapshot> SlabSaves::begin(Range items) {
  if (folder_.empty()) return std::nullopt;
  file_ = folder_ / fmt::format("{}{}-{}-{}", save_prefix, step_, items.begin, items.end);
  since_save_ = {};
  since_due_.reset();
  const std::optional<State> saved = read_state(file_);
  count_ = saved ? saved->get<std::uint64_t>("count") : 0;
  if (saved) return Snapshot::from_state(*saved, folder_.parent_path());
  for (const Range& earlier : inherited_) {
    if (earlier.begin != items.begin) continue;
    warn_(earlier.end == items.end
              ? fmt::format("{} is damaged, so the work that it held is done again", file_.string())
              : "the work that it had saved within a slab is done again, since the memory or the number of "
                "devices now gives it other slabs");
  }
  return std::nullopt;
}

bool SlabSaves::is_due() const {
  if (file_.empty() || (!stops_ && since_save_.seconds() < interval_)) return false;
  if (!since_due_) since_due_.emplace();
  return true;
}

void SlabSaves::save(const Snapshot& snapshot) {
  if (file_.empty()) return;
  State state = snapshot.to_state(folder_.parent_path());
  state.put("count", ++count_);
  write_state(file_, state);
  if (since_due_) interval_ = std::max(1.0, work_per_save * since_due_->seconds());
  since_due_.reset();
  since_save_ = {};
  if (stops_ && std::has_single_bit(count_)) throw_interrupted();
}

bool has_slab_saves(const fs::path& folder) { return !saved_slabs(folder).empty(); }

void remove_slab_saves(const fs::path& folder, std::int64_t item) {
  std::error_code ignored;
  for (const SavedSlab& save : saved_slabs(folder)) {
    if (save.items.end <= item) fs::remove(save.file, ignored);
  }
}

}  // namespace kiln
