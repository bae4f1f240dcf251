// Runs pipelines inside the test process, with outputs and scratch memory poisoned before they are written.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "kiln/value.hpp"
#include "pipeline/report.hpp"
#include "support/fixtures.hpp"

namespace kiln::test {

/// "cpu", and "cuda" where there is a GPU; or those that $KILN_TEST_DEVICES lists, separated by commas.
std::vector<std::string> devices();
/// Opened once for the process.
Device& device(const std::string& name);
/// False for the CPU in a build without Boost.Context.
bool has_barriers(const std::string& name);
/// The kernel cache that tests share, inside the build folder.
std::filesystem::path cache_folder();

/// Base of tests that run on every device: KILN_ON_EVERY_DEVICE(Suite), then TEST_P(Suite, ...).
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  TempFolder folder;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type.
#define KILN_ON_EVERY_DEVICE(Suite)                                             \
  using Suite = kiln::test::DeviceTest;                                         \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(kiln::test::devices()), \
                           [](const auto& case_info) { return case_info.param; })

// NOLINTEND(bugprone-macro-parentheses)

struct RunSettings {
  std::string device = "cpu";
  std::map<std::string, std::string> variables = {};  ///< As `--set` takes them.
  std::size_t memory = 0;                             ///< As `--memory`; 0 for no cap.
  std::int64_t slab_items = 0;                        ///< Forces slabs of this many items.
  std::vector<std::filesystem::path> plugin_path = {};
  bool force_copies = false;  ///< Stream as on a GPU, with uploads and downloads.
  int members = 1;            ///< Shares the run among this many, as several GPUs or ranks would.
  /// Interrupts the run whenever it has recorded progress, and resumes it, until it is done. Tasks are then
  /// always asked to save within their slabs.
  bool keeps_stopping = false;
  bool stores_in_memory = false;  ///< Treats small arrays between passes as it does large ones.
  bool takes_previews = false;
  bool resumes = false;  ///< As `--resume`.
  int last_stop = 0;     ///< With `keeps_stopping`, this interruption is passed on; 0 for none.
};

/// Throws the `Error` that `kiln run` would print.
Report run_pipeline(const std::filesystem::path& pipeline, const RunSettings& settings = {});
/// With the pipeline's folder as the working one.
Report run_in_its_folder(const std::filesystem::path& pipeline, const RunSettings& settings = {});
/// Writes `steps`, a YAML list, as pipeline.yaml in `folder` and runs it. Relative paths start in `folder`.
Report run_steps(const TempFolder& folder, const std::string& steps, const RunSettings& settings = {});

/// The path of configs/NAME.yaml in the build.
std::filesystem::path shipped_pipeline(const std::string& name);

std::vector<std::string> step_ids(const Report& report);
/// One of a step's `values`.
Value reported(const Report& report, const std::string& step, const std::string& name);

}  // namespace kiln::test
