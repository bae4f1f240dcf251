// What earlier versions stored still opens.
#include "support/stored.hpp"

#include <array>
#include <set>

#include "core/files.hpp"
#include "core/system.hpp"
#include "engine/probe/test_plugins.hpp"
#include "kiln/json.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {
namespace storing {

namespace fs = std::filesystem;

TEST(Stored, ProgressResumesToTheRightResult) {
  // Each element x of in.npy, which counts to 119, becomes 10x, 90x, and then 27 * 90x + 13.
  const auto compare = [](const fs::path& resumed, const fs::path& /*fresh*/) {
    std::vector<double> expected = {27 * 90 * (119 * 120 / 2.0) + 13 * 120};
    if (resumed.filename() == "scaled.npy") {
      expected.clear();
      for (int x = 0; x < 120; ++x) expected.push_back(10 * x);
    }
    EXPECT_EQ(load_npy(resumed).values(), expected);
  };
  expect_stored_progress_resumes(
      {.name = "engine", .stops = {3, 7, 10}, .compare = compare, .plugin_path = {test_plugins()}});
}

// A later version may add fields, and may have other values in some.
void expect_fields_of(const Value& earlier, const Value& now, const std::string& field) {
  static const std::set<std::string> changing = {"kiln",    "plugins",    "device_name",       "path",
                                                 "outputs", "cache",      "peak_device_bytes", "variants",
                                                 "macros",  "slab_items", "launches"};
  SCOPED_TRACE(field);
  if (changing.contains(field) || field.ends_with("seconds")) {
    const auto kind = [](const Value& value) {
      return std::array{value.is_number(), value.is_string(), value.is_list(), value.is_map()};
    };
    EXPECT_EQ(kind(now), kind(earlier));
  } else if (earlier.is_map()) {
    for (const auto& [name, value] : earlier.as_map()) expect_fields_of(value, member(now, name), name);
  } else if (earlier.is_list()) {
    ASSERT_EQ(now.as_list().size(), earlier.as_list().size());
    for (std::size_t i = 0; i < earlier.as_list().size(); ++i)
      expect_fields_of(earlier.as_list()[i], now.as_list()[i], field);
  } else {
    EXPECT_EQ(now.to_string(), earlier.to_string());
  }
}

Report run_text(const TempFolder& folder, const std::string& text, const Value::Map& variables) {
  fs::copy(stored_samples() / "progress/engine/in.npy", folder.path());
  RunSettings settings{.plugin_path = {test_plugins()}};
  for (const auto& [name, value] : variables) settings.variables[name] = value.to_string();
  return run_in_its_folder(folder.write("pipeline.yaml", text), settings);
}

void store_record_and_report(const fs::path& sample) {
  const TempFolder folder;
  const Report report =
      run_text(folder, read_file(stored_samples() / "progress/engine/pipeline.yaml"), {{"factor", 5}});
  fs::create_directories(sample);
  const auto store = [&](const std::string& name, std::string text) {
    for (std::size_t at = 0; (at = text.find(folder.path())) != std::string::npos;)
      text.replace(at, folder.path().native().size(), "/data");
    write_file_atomically(sample / name, text);
  };
  store("report.json", to_json(report));
  store("sum.npy.kiln.json", read_file(folder / "sum.npy.kiln.json"));
}

TEST(Stored, ARecordMakesItsOutputAgainAndNoFieldOfItOrOfAReportIsLost) {
  if (stores_samples()) store_record_and_report(stored_samples() / "records" / version());
  int samples = 0;
  for (const auto& sample : fs::directory_iterator(stored_samples() / "records")) {
    const Value record = from_json(read_file(sample.path() / "sum.npy.kiln.json"));
    const TempFolder folder;
    const Report report = run_text(folder, member(member(record, "pipeline"), "text").as_string(),
                                   member(record, "variables").as_map());
    EXPECT_THAT(load_npy(folder / "sum.npy").values(),
                testing::ElementsAre(27 * 9 * 16 * (119 * 120 / 2) + 13 * 120));
    expect_fields_of(record, from_json(read_file(folder / "sum.npy.kiln.json")), "record");
    expect_fields_of(from_json(read_file(sample.path() / "report.json")), from_json(to_json(report)),
                     "report");
    ++samples;
  }
  EXPECT_GT(samples, 0);
}

}  // namespace storing
}  // namespace
}  // namespace kiln::test
