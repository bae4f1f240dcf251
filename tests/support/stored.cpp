#include "support/stored.hpp"

#include <algorithm>
#include <cmath>

#include "core/files.hpp"
#include "core/system.hpp"
#include "pipeline/resume/packing.hpp"
#include "pipeline/resume/progress_record.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace fs = std::filesystem;
namespace {

Report run_copy(const StoredRun& run, const TempFolder& folder, RunSettings settings) {
  fs::copy(stored_samples() / "progress" / run.name, folder.path());  // Without its folders.
  settings.slab_items = run.slab_items;
  settings.plugin_path = run.plugin_path;
  return run_in_its_folder(folder / "pipeline.yaml", settings);
}

// To the builds that follow, whose kernels differ while their version does not yet, it is another version's.
void mark_as_sample(const fs::path& progress) {
  ProgressRecord record = ProgressRecord::from_state(read_state(progress).value());
  record.versions.at("engine") += "-sample";
  write_state(progress, record.to_state());
}

void store_sample(const StoredRun& run, int stop) {
  const TempFolder folder;
  error_of([&] { run_copy(run, folder, {.keeps_stopping = true, .last_stop = stop}); }, Status::interrupted);
  const fs::path sample = stored_samples() / "progress" / run.name / fmt::format("{}-{}", version(), stop);
  fs::remove_all(sample);
  fs::create_directory(sample);
  for (const std::string& name : folder.names()) {
    if (!name.starts_with(".kiln-partial-")) continue;
    if (fs::exists(folder / name / "progress")) mark_as_sample(folder / name / "progress");
    fs::copy(folder / name, sample / name, fs::copy_options::recursive);
  }
}

}  // namespace

fs::path stored_samples() { return KILN_STORED_SAMPLES; }

bool stores_samples() { return environment("KILN_STORE_SAMPLES").has_value(); }

void expect_same_output(const fs::path& resumed, const fs::path& fresh) {
  if (read_file(resumed) == read_file(fresh)) return;
  ASSERT_EQ(fresh.extension(), ".npy") << "the bytes differ";
  ASSERT_EQ(load_npy(resumed).shape, load_npy(fresh).shape);
  std::vector<double> actual = load_npy(resumed).values();
  std::vector<double> expected = load_npy(fresh).values();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::isinf(expected[i]) && actual[i] == expected[i]) actual[i] = expected[i] = 0;
  }
  EXPECT_LT(relative_l2(actual, expected), 1e-4);
}

void expect_stored_progress_resumes(const StoredRun& run) {
  for (const int stop : stores_samples() ? run.stops : std::vector<int>()) store_sample(run, stop);
  const TempFolder fresh;
  const Report plain = run_copy(run, fresh, {});
  std::size_t samples = 0;
  for (const auto& sample : fs::directory_iterator(stored_samples() / "progress" / run.name)) {
    if (!sample.is_directory()) continue;
    SCOPED_TRACE(sample.path().string());
    ++samples;
    const TempFolder folder;
    fs::copy(sample.path(), folder.path(), fs::copy_options::recursive);
    const Report report = run_copy(run, folder, {.resumes = true});
    EXPECT_GT(report.resumed_items, 0) << testing::PrintToString(report.warnings);
    EXPECT_THAT(report.warnings, testing::Each(testing::Not(testing::HasSubstr("is damaged"))));
    EXPECT_EQ(folder.names(), fresh.names());
    for (const fs::path output : plain.outputs) {
      SCOPED_TRACE(output.filename().string());
      run.compare(folder / output.filename(), output);
    }
  }
  EXPECT_GE(samples, run.stops.size()) << "KILN_STORE_SAMPLES=1 writes the samples";
}

}  // namespace kiln::test
