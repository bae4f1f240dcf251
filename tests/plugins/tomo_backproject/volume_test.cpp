// Masks, windows and 8- and 16-bit output.
#include <algorithm>
#include <cmath>

#include "core/files.hpp"
#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace volume_steps {

using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(Mask);

TEST_P(Mask, ChangesNothingInsideTheCircleWithAnyKernel) {
  std::vector<std::string> choices = {"op: tomo.fbp", "op: tomo.backproject"};
  if (const int arch = device(GetParam()).target().arch; arch > 0) {
    for (const char* name : {"tomo_alu", "tomo_texture", "tomo_hybrid", arch == 90 ? "tomo_wgmma" : "{}"}) {
      choices.push_back(fmt::format("op: tomo.fbp, macros: {}", name));
    }
  }
  Scan scan = noisy_scan(30, 9, 131, 1);
  for (const std::string& keys : choices) {
    const std::vector<double> plain = reconstruct(scan, keys, {GetParam()}).volume;
    for (const auto& [mask, radius] : {std::pair("true", 65.5), std::pair("0.4", 26.2)}) {
      std::vector<double> expected = plain;
      for (int i = 0; i < std::ssize(plain); ++i) {
        if (distance_from_axis(i, 131) > radius) expected[i] = -2.5;
      }
      const std::string masking = fmt::format("{}, mask: {}, mask_value: -2.5", keys, mask);
      EXPECT_TRUE(reconstruct(scan, masking, {GetParam()}).volume == expected) << masking;
    }
  }
}

Report run_on(const TempFolder& folder, const Shape& shape, const std::vector<float>& values,
              const std::string& steps, const RunSettings& settings) {
  save_npy(folder / "in.npy", HostArray::of(DType::float32, shape, values));
  return run_steps(
      folder, "  - {id: read, op: io.read, path: in.npy}\n" + steps + "\n  - {op: io.write, path: out.npy}",
      settings);
}

TEST_P(Mask, FitsTheShorterSideOfAnyVolume) {
  const std::vector<float> values = noise(std::int64_t{3} * 10 * 15, 1);
  run_on(folder, {3, 10, 15}, values, "  - {op: tomo.mask, mask_value: nan}",
         {.device = GetParam(), .slab_items = 2});
  const std::vector<double> masked = load_npy(folder / "out.npy").values();
  for (int i = 0; i < std::ssize(values); ++i) {
    const int row = i / 15 % 10;
    EXPECT_TRUE(std::hypot(i % 15 - 7, row - 4.5) > 5 ? std::isnan(masked[i]) : masked[i] == values[i]) << i;
  }
  run_on(folder, {3, 10, 15}, values, "  - {op: tomo.mask, mask: false}", {GetParam()});
  EXPECT_THAT(load_npy(folder / "out.npy").values(), testing::ElementsAreArray(values));
  EXPECT_THAT(error_of([&] {
                run_on(folder, {3, 10, 15}, values, "  - {op: tomo.mask, mask: 95}", {GetParam()});
              }),
              HasSubstr("a fraction of the radius"));
}

KILN_ON_EVERY_DEVICE(Quantize);

TEST_P(Quantize, RoundsToTheNearestLevelAndCountsWhatItClips) {
  std::vector<float> values = noise(std::int64_t{5} * 123 * 157, 2);
  values[3] = NAN;
  values[40000] = INFINITY;
  values[90000] = -3e38F;
  for (const auto& [dtype, top] : {std::pair(DType::uint8, 255), std::pair(DType::uint16, 65535)}) {
    const std::string step =
        fmt::format("  - {{op: tomo.quantize, dtype: {}, window: [-1.5, 2]}}", name_of(dtype));
    const Report report =
        run_on(folder, {5, 123, 157}, values, step, {.device = GetParam(), .slab_items = 2});
    const HostArray output = load_npy(folder / "out.npy");
    ASSERT_EQ(output.dtype, dtype);
    const double scale = 3.5 / top;
    EXPECT_EQ(reported(report, "quantize", "scale"), scale);
    EXPECT_EQ(reported(report, "quantize", "offset"), -1.5);
    const std::vector<double> levels = output.values();
    double worst = 0;
    std::int64_t outside = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double level = std::isnan(values[i]) ? 0 : (values[i] + 1.5) / scale;
      worst = std::max(worst, std::abs(levels[i] - std::clamp<double>(level, 0, top)));
      outside += level < -0.5 || level > top + 0.5;
    }
    EXPECT_LT(worst, 0.5 + 2e-7 * top);
    EXPECT_EQ(reported(report, "quantize", "clipped_voxels"), outside);
    EXPECT_EQ(reported(report, "quantize", "nan_voxels"), 1);
    EXPECT_THAT(report.warnings,
                testing::ElementsAre(HasSubstr("of the voxels lie outside the window [-1.5, 2]")));
  }
}

TEST_P(Quantize, TakesItsWindowFromTheMiddleSlicesWithoutTheMask) {
  // Slice k holds 100 k + 0 to 80, with the 12 pixels of its corners masked.
  std::vector<float> values(std::size_t{7} * 81);
  std::vector<double> seen;
  for (int i = 0; i < std::ssize(values); ++i) {
    const int slice = i / 81;
    values[i] = static_cast<float>(100 * slice + i % 81);
    if (slice >= 2 && slice < 5 && distance_from_axis(i, 9) <= 4.5) seen.push_back(values[i]);
  }
  const Report report = run_on(folder, {7, 9, 9}, values, R"(
  - {op: tomo.mask, mask_value: -1000}
  - {op: tomo.window, slices: 3, percentiles: [25, 100]}
  - {op: tomo.quantize, inputs: {volume: mask, window: window}})",
                               {.device = GetParam(), .slab_items = 2});
  ASSERT_EQ(seen.size(), 207);
  EXPECT_EQ(reported(report, "quantize", "window"),
            Value(Value::List{(seen[51] + seen[52]) / 2, seen.back()}));
  EXPECT_EQ(reported(report, "quantize", "clipped_voxels"), 4 * 69 + 52);
}

TEST_P(Quantize, SurvivesABlankVolumeAndRefusesBadWindows) {
  const std::vector<float> zeros(8);
  const auto run = [&](const std::string& steps) {
    return run_on(folder, {2, 2, 2}, zeros, steps, {GetParam()});
  };
  const Report report =
      run("  - {op: tomo.window}\n  - {op: tomo.quantize, inputs: {volume: read, window: window}}");
  EXPECT_THAT(report.warnings, testing::ElementsAre(HasSubstr("blank")));
  EXPECT_THAT(load_npy(folder / "out.npy").values(), testing::Each(0));
  for (const auto& [step, cause] : {std::pair("tomo.quantize", "there is no window"),
                                    std::pair("tomo.quantize, window: [2, 1]", "the smaller first"),
                                    std::pair("tomo.quantize, window: [0, 1e-50]", "range of float32"),
                                    std::pair("tomo.window, slices: [1, 3]", "the volume's 2 slices")}) {
    const std::string steps = fmt::format("  - {{op: {}}}", step);
    EXPECT_THAT(error_of([&] { run(steps); }), HasSubstr(cause));
  }
}

TEST_P(Quantize, IsAVariableOfTheShippedPipeline) {
  const Scan scan = noisy_scan(30, 12, 20, 3);
  save_npy(folder / "in.npy", HostArray::of(DType::float32, {30, 12, 20}, scan.sinogram));
  RunSettings settings{GetParam(),
                       {{"input", folder / "in.npy"},
                        {"output", folder / "out.npy"},
                        {"angle_range", "[0, 174]"},
                        {"center", "9"},
                        {"mask", "true"}}};
  const auto run = [&] { return run_pipeline(shipped_pipeline("tomo_sinogram"), settings); };
  run();
  const HostArray floats = load_npy(folder / "out.npy");
  settings.variables["dtype"] = "float32";
  run();
  EXPECT_TRUE(load_npy(folder / "out.npy").bytes == floats.bytes);

  settings.variables["dtype"] = "uint16";
  const Report report = run();
  EXPECT_EQ(report.passes.back().steps, (std::vector<std::string>{"read", "fbp", "quantize", "write"}));
  const double scale = reported(report, "quantize", "scale").as_number();
  const double offset = reported(report, "quantize", "offset").as_number();
  std::vector<double> restored = load_npy(folder / "out.npy").values();
  for (double& value : restored) value = offset + scale * value;
  EXPECT_LT(relative_l2(restored, floats.values()), 0.02);

  settings.variables["dtype"] = "uint8";
  settings.variables["window"] = "[-1, 254]";
  settings.variables["output"] = folder / "out.h5";
  run();
  EXPECT_NE(read_file(folder / "out.h5").find(R"("scale":1.0,"offset":-1.0)"), std::string::npos);
}

}  // namespace volume_steps
}  // namespace kiln::test
