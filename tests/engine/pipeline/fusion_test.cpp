#include <cmath>

#include "engine/probe/test_plugins.hpp"
#include "kiln/text.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {
namespace fusing {

using testing::ElementsAre;
using testing::HasSubstr;

KILN_ON_EVERY_DEVICE(FusedSteps);

TEST_P(FusedSteps, AGraphOfStepsIsOneLaunch) {
  // Sizes below, across and well past a block's tile; the second input of `outer` has no axes.
  for (const int columns : {1, 2731, 10'007}) {
    const Report report = run_steps(folder,
                                    fmt::format(R"(
- {{op: probe.count, shape: [3, 1, {}], first: 5}}
- {{id: left, op: probe.affine, factor: 2, inputs: {{b: count}}}}
- {{id: both, op: probe.affine, factor: 4, inputs: {{a: left, b: left}}}}
- {{id: right, op: probe.affine, factor: 6, inputs: {{a: count, b: count.origin}}}}
- {{id: outer, op: probe.affine, factor: 10, inputs: {{a: both, b: right}}}}
- {{op: io.write, path: out.npy}})",
                                                columns),
                                    {.device = GetParam(), .plugin_path = {test_plugins()}});
    EXPECT_THAT(step_ids(report), ElementsAre("count", "outer", "write"));
    EXPECT_EQ(reported(report, "outer", "fused").to_string(), "[left, both, right]");
    EXPECT_EQ(report.steps[1].kernels.at(0).launches, 1);
    const std::vector<double> values = load_npy(folder / "out.npy").values();
    for (int i = 0; i < 3 * columns; ++i) ASSERT_EQ(values.at(i), 156 * (i + 5) + 5) << i;
  }
}

TEST_P(FusedSteps, ValuesTakeEachStepsTypeWhetherOrNotItIsFused) {
  save_npy(folder / "in.npy", HostArray::of<float>(DType::float32, {7}, {-9, 1, 3, 5, 200, 1e30F, NAN}));
  const std::string steps = R"(
- {op: io.read, path: in.npy}
- {op: probe.halve}
- {op: probe.affine, factor: 2, inputs: {b: halve}}
- {op: io.write, path: out.npy}
)";
  for (const std::string second_reader : {"", "- {op: io.write, path: half.npy, inputs: {array: halve}}"}) {
    const Report report =
        run_steps(folder, steps + second_reader,
                  {.device = GetParam(), .slab_items = 3, .plugin_path = {test_plugins()}, .members = 2});
    EXPECT_EQ(report.steps.size(), second_reader.empty() ? 3 : 5);
    EXPECT_THAT(load_npy(folder / "out.npy").values(), ElementsAre(0, 0, 6, 6, 255, 255, 0));
  }
  EXPECT_THAT(load_npy(folder / "half.npy").values(), ElementsAre(0, 0, 2, 2, 100, 255, 0));
}

TEST(Fusing, RefusesInputsOfOtherShapes) {
  const TempFolder folder;
  const std::string steps = R"(
- {op: probe.count, shape: [3, 1, 2]}
- {op: probe.count, shape: [3, 2, 1]}
- {op: probe.affine, inputs: {b: count}})";
  EXPECT_THAT(error_of([&] { run_steps(folder, steps, {.plugin_path = {test_plugins()}}); }),
              HasSubstr("works element by element, but 'b' is uint32 (3, 1, 2)"));
}

}  // namespace fusing
}  // namespace
}  // namespace kiln::test
