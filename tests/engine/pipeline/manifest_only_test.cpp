#include <cmath>

#include "engine/probe/test_plugins.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* sums_manifest = R"yaml(name: p
ops:
  row_sums:
    inputs:
      image: {dtype: [uint8, float32], rank: 2}
      weights: {dtype: [float32, float64], optional: true}
    outputs:
      sums: {dtype: float32, shape: ["shape(image, 0)"], zeroed: true}
    params:
      negate: {type: bool, default: false}
    split: [0]
    kernel:
      source: k.cu
      entry: row_sums
      args: [image, weights, sums, "int32(shape(image, 1))", negate]
      constraints: [IMAGE_T != 'double']
      block: ["shape(image, 1)"]
      grid: ["shape(image, 0)"]
)yaml";

constexpr const char* sums_kernel = R"(
extern "C" __global__ void row_sums(const IMAGE_T* image, const WEIGHTS_T* weights, float* sums, int width,
                                    bool negate) {
  const float value = image[blockIdx.x * width + threadIdx.x] * (weights != nullptr ? weights[blockIdx.x] : 1);
  atomicAdd(&sums[blockIdx.x], negate ? -value : value);
})";

KILN_ON_EVERY_DEVICE(ManifestOnly);

TEST_P(ManifestOnly, KernelsGetTypeMacrosOptionalInputsAndZeroedOutputs) {
  folder.write("plugin.yaml", sums_manifest);
  folder.write("k.cu", sums_kernel);
  save_npy(folder / "in.npy", HostArray::of<std::uint8_t>(DType::uint8, {3, 2}, {1, 2, 3, 4, 5, 200}));
  save_npy(folder / "weights.npy", HostArray::of<double>(DType::float64, {3}, {1, 10, 100}));
  run_steps(folder, R"(
- {id: weights, op: io.read, path: weights.npy}
- {op: io.read, path: in.npy}
- {op: p.row_sums, negate: true}
- {op: io.write, path: plain.npy}
- {op: p.row_sums, inputs: {image: read, weights: weights.array}}
- {op: io.write, path: weighted.npy})",
            {.device = GetParam(), .slab_items = 2, .plugin_path = {folder.path()}});
  EXPECT_THAT(load_npy(folder / "plain.npy").values(), ElementsAre(-3, -7, -205));
  EXPECT_THAT(load_npy(folder / "weighted.npy").values(), ElementsAre(3, 70, 20'500));
}

TEST_P(ManifestOnly, AStencilWithAHaloStreamsAlongEitherAxis) {
  folder.write("k.cu", R"(
extern "C" __global__ void corners(const int* image, int* result, long long rows, int reach) {
  const int row = blockIdx.x, column = threadIdx.x, columns = blockDim.x;
  result[row * columns + column] = image[max(row - reach, 0) * columns + max(column - reach, 0)] +
      1000 * image[min(row + reach, int(rows) - 1) * columns + min(column + reach, columns - 1)];
})");
  std::vector<std::int32_t> image;
  std::vector<double> expected;
  for (int i = 0; i < 11 * 7; ++i) {
    image.push_back(i);
    expected.push_back(std::max(i / 7 - 2, 0) * 7 + std::max(i % 7 - 2, 0) +
                       1000 * (std::min(i / 7 + 2, 10) * 7 + std::min(i % 7 + 2, 6)));
  }
  save_npy(folder / "in.npy", HostArray::of(DType::int32, {11, 7}, image));
  for (const std::string axis : {"0", "1"}) {
    folder.write("plugin.yaml", R"yaml(name: p
ops:
  corners:
    inputs: {image: {dtype: int32, rank: 2}}
    outputs: {result: {like: image}}
    params: {reach: {type: int32}}
    kernel: {source: k.cu, entry: corners, args: [image, result, "shape(image, 0)", reach],
             block: ["shape(image, 1)"], grid: ["shape(image, 0)"]}
    halo: reach
    split: )yaml" + axis);
    for (const int slab_items : {1, 3, 6, 11}) {
      const Report report = run_steps(
          folder, "[{op: io.read, path: in.npy}, {op: p.corners, reach: 2}, {op: io.write, path: out.npy}]",
          {.device = GetParam(), .slab_items = slab_items, .plugin_path = {folder.path()}});
      EXPECT_EQ(load_npy(folder / "out.npy").values(), expected) << axis << " " << slab_items;
      EXPECT_EQ(report.steps[1].kernels[0].launches, ceil_div(axis == "0" ? 11 : 7, slab_items));
    }
  }
}

TEST_P(ManifestOnly, ElementwiseInputsMustAgreeInShape) {
  const std::string steps = R"(
- {id: a, op: probe.count, shape: [1, 2, 3]}
- {id: b, op: probe.count, shape: [1, 3, 2]}
- {op: probe.add, inputs: {a: a, b: b}})";
  EXPECT_THAT(
      error_of([&] { run_steps(folder, steps, {.device = GetParam(), .plugin_path = {test_plugins()}}); }),
      HasSubstr("'a' is uint32 (1, 2, 3) and 'b' is uint32 (1, 3, 2)"));
}

/// Runs an example on 5 x 33 x 7 squares, and returns the result divided by `expected` of each square.
std::vector<double> ratios(const std::filesystem::path& example, RunSettings settings,
                           double (*expected)(double)) {
  const TempFolder folder;
  std::vector<float> squares;
  for (int i = 1; i <= 5 * 33 * 7; ++i) squares.push_back(static_cast<float>(i * i));
  save_npy(folder / "in.npy", HostArray::of(DType::float32, {5, 33, 7}, squares));
  settings.variables.insert({{"input", folder / "in.npy"}, {"output", folder / "out.npy"}});
  settings.plugin_path = {example};
  run_pipeline(example / "pipeline.yaml", settings);
  std::vector<double> values = load_npy(folder / "out.npy").values();
  EXPECT_EQ(values.size(), squares.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] /= expected(squares.at(i));
  return values;
}

TEST_P(ManifestOnly, TheToneExampleRunsInEveryVariant) {
  for (const char* macros : {"{}", "large_blocks", "{BLOCK: 128}"}) {
    EXPECT_THAT(ratios(test_plugins() / "tone", {GetParam(), {{"macros", macros}}, 4096},
                       [](double x) { return std::sqrt(x); }),
                testing::Each(testing::DoubleNear(1, 1e-6)));
  }
}

TEST_P(ManifestOnly, APluginWrittenAgainstTheInterfaceAloneRuns) {
  const auto demo = test_data("../examples/demo");
  if (!demo) GTEST_SKIP() << "the demo plugin is not beside the test data";
  for (const char* macros : {"{}", "wide", "{PPT: 2}"}) {
    EXPECT_THAT(ratios(*demo, {GetParam(), {{"macros", macros}}}, [](double x) { return 3 * x; }),
                testing::Each(1));
  }
}

}  // namespace
}  // namespace kiln::test
