// Checks that a pipeline's results do not depend on how its slabs are dealt out, or on stopping and resuming.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "core/files.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {

/// Calls `run` with `settings`, and then shared among three members, stopping again and again, and both.
/// Expects the same files, warnings and values each time, but for the values of `unchecked` steps. Returns
/// the first report.
inline Report expect_same_however_dealt(RunSettings settings,
                                        const std::function<Report(const RunSettings&)>& run,
                                        const std::set<std::string>& unchecked = {}) {
  Report plain = run(settings);
  std::map<std::string, std::string> files;
  for (const std::string& output : plain.outputs) files[output] = read_file(output);
  EXPECT_FALSE(files.empty());
  for (const auto& [members, keeps_stopping] : {std::pair{3, false}, {1, true}, {3, true}}) {
    SCOPED_TRACE(fmt::format("members: {}, keeps stopping: {}", members, keeps_stopping));
    for (const auto& [path, bytes] : files) std::filesystem::remove(path);
    settings.members = members;
    settings.keeps_stopping = keeps_stopping;
    const Report report = run(settings);
    for (const auto& [path, bytes] : files) EXPECT_TRUE(read_file(path) == bytes) << path;
    EXPECT_THAT(report.warnings, testing::UnorderedElementsAreArray(plain.warnings));
    for (std::size_t i = 0; i < plain.steps.size(); ++i) {
      const StepReport& step = plain.steps[i];
      if (unchecked.contains(step.id)) continue;
      EXPECT_EQ(Value(report.steps.at(i).values).to_string(), Value(step.values).to_string()) << step.id;
    }
  }
  return plain;
}

}  // namespace kiln::test
