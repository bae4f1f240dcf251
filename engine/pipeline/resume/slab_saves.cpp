#include "pipeline/resume/slab_saves.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "kiln/error.hpp"
#include "pipeline/resume/packing.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view save_prefix = "slab-";
// Saving then takes about 2% of the time.
constexpr double work_per_save = 50;

// The item at which a save's slab ends; unset for other files.
std::optional<std::int64_t> end_of_saved_slab(const fs::path& file) {
  const std::string name = file.filename();
  if (!name.starts_with(save_prefix)) return std::nullopt;
  std::int64_t end = 0;
  std::from_chars(name.data() + name.rfind('-') + 1, name.data() + name.size(), end);
  return end;
}

}  // namespace

SlabSaves::SlabSaves(fs::path folder, int step, bool stops)
    : folder_(std::move(folder)), step_(step), stops_(stops) {}

std::optional<Snapshot> SlabSaves::begin(Range items) {
  if (folder_.empty()) return std::nullopt;
  file_ = folder_ / fmt::format("{}{}-{}-{}", save_prefix, step_, items.begin, items.end);
  since_save_ = {};
  since_due_.reset();
  const std::optional<State> saved = read_state(file_);
  count_ = saved ? saved->get<std::uint64_t>("count") : 0;
  return saved ? std::optional(Snapshot::from_state(*saved)) : std::nullopt;
}

bool SlabSaves::is_due() const {
  if (file_.empty() || (!stops_ && since_save_.seconds() < interval_)) return false;
  if (!since_due_) since_due_.emplace();
  return true;
}

void SlabSaves::save(const Snapshot& snapshot) {
  if (file_.empty()) return;
  State state = snapshot.to_state();
  state.put("count", ++count_);
  write_state(file_, state);
  if (since_due_) interval_ = std::max(1.0, work_per_save * since_due_->seconds());
  since_due_.reset();
  since_save_ = {};
  if (stops_ && std::has_single_bit(count_)) throw Error(Status::interrupted, "interrupted");
}

bool has_slab_saves(const fs::path& folder) {
  std::error_code ignored;
  return std::any_of(fs::directory_iterator(folder, ignored), {},
                     [](const auto& entry) { return end_of_saved_slab(entry.path()).has_value(); });
}

void remove_slab_saves(const fs::path& folder, std::int64_t item) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const auto end = end_of_saved_slab(entry.path());
    if (end && *end <= item) fs::remove(entry.path(), ignored);
  }
}

}  // namespace kiln
