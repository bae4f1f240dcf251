// What tasks save in the middle of long slabs. Each save is a file, so any member may write one at any time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/stopwatch.hpp"
#include "kiln/array.hpp"
#include "pipeline/resume/snapshot.hpp"

namespace kiln {

/// Those of one task.
class SlabSaves {
 public:
  /// Never due, and finds nothing.
  SlabSaves() = default;
  /// With `stops`, a save is always due, and some interrupt the run. `warn` hears of saves that are of no
  /// use.
  SlabSaves(std::filesystem::path folder, int step, bool stops, std::function<void(const std::string&)> warn);

  /// Returns the last save within exactly these items.
  std::optional<Snapshot> begin(Range items);
  [[nodiscard]] bool is_due() const;
  void save(const Snapshot& snapshot);

 private:
  std::filesystem::path folder_;
  int step_ = 0;
  bool stops_ = false;
  std::function<void(const std::string&)> warn_;
  std::vector<Range> inherited_;  // The slabs in which earlier tasks have saved.
  std::filesystem::path file_;
  std::uint64_t count_ = 0;
  Stopwatch since_save_;
  double interval_ = 1;
  mutable std::optional<Stopwatch> since_due_;
};

bool has_slab_saves(const std::filesystem::path& folder);
/// Removes those of slabs that end at or before the item.
void remove_slab_saves(const std::filesystem::path& folder, std::int64_t item);

}  // namespace kiln
