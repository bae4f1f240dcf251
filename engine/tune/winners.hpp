// Tuning results in the cache folder. docs/tuning.md gives the format.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jit/record.hpp"
#include "pipeline/engine.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln::tune {

/// What a result holds for. A new result replaces the one with the same case.
struct Case {
  std::string job;  ///< With its plugin's name.
  std::string device;
  std::string target;
  std::string accuracy;
  Value::Map constants;
  Value::Map facts;
  Value::Map pinned;

  static Case of(const Job& job, const VariantQuery& query, const std::string& device_name);
};

struct Winner {
  Case tuned_for;
  std::string source_digest;
  std::string compiler;
  Value::Map macros;
};

/// A digest of the job's kernels, the headers that they include, and how the manifest launches and checks
/// them. `constants` may name a source file of the user's.
std::string source_digest(const Job& job, const Value::Map& constants, Jit& jit);

/// How unlike two sets of facts are: 0 if equal, and 1 more for each size that is doubled or halved.
double distance(const Value::Map& facts, const Value::Map& others);

/// Any trouble with the files is a warning. One thread at a time uses it.
class Winners {
 public:
  /// With no device name, the results of any device of the query's target serve.
  Winners(Engine& engine, std::string device_name) : engine_(engine), device_name_(std::move(device_name)) {}

  /// The result for the nearest shape that is legal for this one.
  Tuned find(const Job& job, const VariantQuery& query);
  void store(const Winner& winner);

  /// Empty if there is no cache folder.
  [[nodiscard]] std::filesystem::path journal_path(const Case& tuned_for, const std::string& step) const;

 private:
  /// Files of one case differ by `label`.
  [[nodiscard]] std::filesystem::path path_of(const Case& tuned_for, const std::string& label,
                                              const std::string& ending) const;
  [[nodiscard]] std::filesystem::path folder_of(const std::string& job) const;
  std::vector<Winner>& results_of(const std::string& job);
  const std::string& source_of(const Job& job, const Value::Map& constants);

  Engine& engine_;
  std::string device_name_;
  std::map<std::string, std::vector<Winner>> results_;                 // By job, read when first needed.
  std::map<std::pair<const Job*, std::string>, std::string> sources_;  // By job and constants.
};

struct StoredResult {
  std::filesystem::path path;
  FileCondition condition;
  Winner winner = {};  ///< Empty unless it is sound.
};
StoredResult read_result(const std::filesystem::path& path);

std::vector<StoredResult> stored_results(const std::filesystem::path& cache_folder);
std::vector<std::filesystem::path> stored_journals(const std::filesystem::path& cache_folder);

/// For `PipelineRequest::find_tuned`, and safe across threads. Unset if nothing was ever tuned.
FindTuned stored_winners(Engine& engine, const std::string& device_name);

}  // namespace kiln::tune
