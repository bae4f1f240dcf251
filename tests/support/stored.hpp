// Samples of what earlier versions have stored. tests/stored/README.md says how to add some.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace kiln::test {

/// tests/stored in the source tree.
std::filesystem::path stored_samples();
/// Whether $KILN_STORE_SAMPLES asks for this version's samples to be written.
bool stores_samples();

/// Expects NPY files to agree within 1e-4, and others to have the same bytes.
void expect_same_output(const std::filesystem::path& resumed, const std::filesystem::path& fresh);

/// The pipeline in tests/stored/progress/NAME.
struct StoredRun {
  std::string name;
  std::vector<int> stops = {1};  ///< Samples are taken after so many interruptions.
  std::int64_t slab_items = 2;
  std::function<void(const std::filesystem::path&, const std::filesystem::path&)> compare =
      expect_same_output;
  std::vector<std::filesystem::path> plugin_path = {};
};

/// Resumes a copy of every version's samples on the CPU, and expects the outputs of a run without a stop.
void expect_stored_progress_resumes(const StoredRun& run);

}  // namespace kiln::test
