#include <fmt/core.h>

#include <cmath>

#include "support/pipelines.hpp"

namespace kiln::test::resizing {
namespace {

using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(Resize);

struct Window {
  Range rows;
  Range columns;
  int bin_rows = 1;
  int bin_columns = 1;
};

void expect_window(const HostArray& result, const HostArray& stack, const Window& window) {
  const Shape shape = {stack.shape[0], window.rows.size() / window.bin_rows,
                       window.columns.size() / window.bin_columns};
  const std::vector<double> in = stack.values();
  std::vector<double> expected(element_count(shape));
  for (std::int64_t i = 0; i < std::ssize(in); ++i) {
    const std::int64_t frame = i / stack.shape[2] / stack.shape[1];
    const std::int64_t row = i / stack.shape[2] % stack.shape[1] - window.rows.begin;
    const std::int64_t column = i % stack.shape[2] - window.columns.begin;
    if (row < 0 || row >= shape[1] * window.bin_rows || column < 0 || column >= shape[2] * window.bin_columns)
      continue;
    expected[(frame * shape[1] + row / window.bin_rows) * shape[2] + column / window.bin_columns] +=
        in[i] / (window.bin_rows * window.bin_columns);
  }
  ASSERT_EQ(result.shape, shape);
  EXPECT_LT(relative_l2(result.values(), expected), 2e-7);
}

/// Projections and darks of uint16, and flats of float32, all of 7 x 275 pixels.
Report resize(const TempFolder& folder, const std::string& keys, const RunSettings& settings) {
  const auto counts = [](std::int64_t frames) {
    std::vector<std::uint16_t> values;
    for (const float value : noise(frames * 7 * 275, frames))
      values.push_back(std::lround(30000 + 4000 * value));
    return HostArray::of(DType::uint16, {frames, 7, 275}, values);
  };
  save_npy(folder / "projections.npy", counts(5));
  save_npy(folder / "darks.npy", counts(2));
  save_npy(folder / "flats.npy",
           HostArray::of(DType::float32, {3, 7, 275}, noise(std::int64_t{3} * 7 * 275, 1)));
  return run_steps(folder,
                   fmt::format(R"(
- {{id: darks, op: io.read, path: darks.npy}}
- {{id: flats, op: io.read, path: flats.npy}}
- {{id: projections, op: io.read, path: projections.npy}}
- {{id: resize, inputs: {{flats: flats, darks: darks}}, {}}}
- {{op: io.write, path: new_projections.npy}}
- {{op: io.write, inputs: {{array: resize.flats}}, path: new_flats.npy}}
- {{op: io.write, inputs: {{array: resize.darks}}, path: new_darks.npy}})",
                               keys),
                   settings);
}

void expect_in_any_slabs(const TempFolder& folder, const std::string& device, const std::string& keys,
                         const Window& window) {
  for (RunSettings settings : {RunSettings{}, RunSettings{.slab_items = 2, .members = 3},
                               RunSettings{.slab_items = 2, .keeps_stopping = true}}) {
    settings.device = device;
    resize(folder, keys, settings);
    for (const std::string name : {"projections.npy", "flats.npy", "darks.npy"})
      expect_window(load_npy(folder / ("new_" + name)), load_npy(folder / name), window);
  }
}

TEST_P(Resize, CropsEveryStackInItsOwnType) {
  expect_in_any_slabs(folder, GetParam(), "op: tomo.crop, rows: [2, 6], columns: [3, 270]",
                      {{2, 6}, {3, 270}});
  expect_in_any_slabs(folder, GetParam(), "op: tomo.crop, columns: [274, 275]", {{0, 7}, {274, 275}});
  EXPECT_EQ(load_npy(folder / "new_projections.npy").dtype, DType::uint16);
  EXPECT_EQ(load_npy(folder / "new_flats.npy").dtype, DType::float32);
}

TEST_P(Resize, BinsEveryStackAndWarnsOfRemainders) {
  const std::string keys = "op: tomo.bin, factor: [3, 2]";
  expect_in_any_slabs(folder, GetParam(), keys, {{0, 7}, {0, 275}, 3, 2});
  EXPECT_THAT(resize(folder, keys, {GetParam()}).warnings,
              testing::UnorderedElementsAre(HasSubstr("the last 1 of the 7 rows"),
                                            HasSubstr("the last 1 of the 275 columns")));
}

TEST_P(Resize, RefusesWindowsThatTheDetectorLacks) {
  const auto refusal = [&](const char* keys) {
    return error_of([&] { resize(folder, keys, {GetParam()}); });
  };
  EXPECT_THAT(refusal("op: tomo.crop, rows: [2, 8]"), HasSubstr("end <= 7"));
  EXPECT_THAT(refusal("op: tomo.bin, factor: 8"), HasSubstr("a bin of 8 rows"));
  EXPECT_THAT(refusal("op: tomo.bin, factor: [1, 2, 2]"), HasSubstr("[rows, columns]"));
}

}  // namespace
}  // namespace kiln::test::resizing
