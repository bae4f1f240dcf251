#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// Why `path` cannot be written by a run with these inputs and other outputs, if it cannot.
std::optional<std::string> output_problem(const std::filesystem::path& path,
                                          const std::vector<std::filesystem::path>& inputs,
                                          const std::vector<std::filesystem::path>& other_outputs);

/// Files and folders being written under temporary names. Those not committed are removed.
class StagedOutputs {
 public:
  StagedOutputs() = default;
  StagedOutputs(const StagedOutputs&) = delete;
  StagedOutputs& operator=(const StagedOutputs&) = delete;
  ~StagedOutputs();

  /// The temporary name for `path`. Safe across threads.
  std::filesystem::path stage(const std::filesystem::path& path);
  /// Stages OUTPUT.kiln.json beside each output.
  void add_records(const std::string& record);
  /// Gives each its final name, and returns those names without the records.
  std::vector<std::filesystem::path> commit();

 private:
  struct Entry {
    std::filesystem::path temporary;
    std::filesystem::path destination;
    bool is_record = false;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace kiln
