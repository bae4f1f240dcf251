// The trials of a sweep that is under way, so that it can resume. docs/tuning.md gives the format.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "tune/sweep.hpp"

namespace kiln::tune {

/// A journal that cannot be read or written costs only the resuming.
class Journal {
 public:
  static constexpr std::string_view format = "kiln-tuning-journal-1";

  /// Keeps the file's sound lines, if they were written under the same `conditions`.
  Journal(const std::filesystem::path& path, const std::string& conditions);

  [[nodiscard]] const std::vector<Trial>& earlier_trials() const { return trials_; }
  /// The time that the sweep had taken by its last entry.
  [[nodiscard]] double earlier_seconds() const { return seconds_; }

  void add(const Trial& trial, double sweep_seconds);

 private:
  std::string heading_;
  std::vector<Trial> trials_;
  double seconds_ = 0;
  std::ofstream file_;
};

}  // namespace kiln::tune
