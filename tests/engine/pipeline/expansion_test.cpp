// Steps that nobody wrote: those that a manifest implies, and the copies that a sweep makes.
#include "core/files.hpp"
#include "engine/probe/test_plugins.hpp"
#include "pipeline/parameter_sweep.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {
namespace expanding {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string counted = "- {op: probe.count, shape: [3, 1, 1], first: 1}\n";
const std::string written = "- {op: io.write, path: out.npy}\n";

class Expansion : public testing::Test {
 protected:
  std::vector<std::string> run(const std::string& steps, RunSettings settings = {}) {
    settings.plugin_path = {test_plugins()};
    return step_ids(run_steps(folder, steps, settings));
  }
  std::string mistake(const std::string& steps) {
    return error_of([&] { run(steps); });
  }
  std::vector<double> values(const std::string& name) { return load_npy(folder / name).values(); }

  TempFolder folder;
};

TEST_F(Expansion, AnInputLeftOpenIsMadeByTheOperationThatItNames) {
  EXPECT_THAT(run(counted + "- {id: plus, op: probe.plus_total}\n" + written,
                  {.slab_items = 1, .members = 2, .keeps_stopping = true}),
              ElementsAre("count", "plus.total", "plus", "write"));
  EXPECT_THAT(values("out.npy"), ElementsAre(7, 8, 9));
}

TEST_F(Expansion, AnImpliedStepTakesParametersOfTheSameName) {
  run(counted + "- {op: probe.plus_total, item: 1}\n" + written);
  EXPECT_THAT(values("out.npy"), ElementsAre(3, 4, 5));
}

TEST_F(Expansion, AConnectedInputImpliesNothing) {
  EXPECT_THAT(run(counted + "- {id: plus, op: probe.plus_total, inputs: {sum: count.origin}}\n" + written),
              ElementsAre("count", "plus", "write"));
  EXPECT_THAT(values("out.npy"), ElementsAre(2, 3, 4));
}

TEST_F(Expansion, ImpliedStepsImplyOthersAndAreShared) {
  EXPECT_THAT(run(counted + "- {id: plus, op: probe.plus_both}\n" + written),
              ElementsAre("count", "plus.total", "plus", "write"));
  EXPECT_THAT(values("out.npy"), ElementsAre(14, 16, 18));
}

TEST_F(Expansion, ImpliedStepsAreDroppedWithTheirStep) {
  EXPECT_THAT(
      run(counted + "- {op: probe.plus_both, if_used: true}\n- {op: probe.plus_total, when: false}\n" +
          "- {op: io.write, path: out.npy, inputs: {array: count}}"),
      ElementsAre("count", "write"));
}

TEST_F(Expansion, ASweepCopiesWhatFollowsFromItAndNothingElse) {
  const std::string steps = counted + "- {op: io.write, path: plain.npy}\n" +
                            "- {id: plus, op: probe.plus_total, inputs: {volume: count}, sweep: {item: [2, "
                            "null], BLOCK: [256]}}\n" +
                            written;
  EXPECT_THAT(run(steps, {.slab_items = 1, .members = 2, .keeps_stopping = true}),
              ElementsAre("count", "write", "plus[item=2].total", "plus[item=2]", "write_2[item=2]",
                          "plus[item=null].total", "plus[item=null]", "write_2[item=null]"));
  EXPECT_THAT(values("plain.npy"), ElementsAre(1, 2, 3));
  EXPECT_THAT(values("out_item=2.npy"), ElementsAre(4, 5, 6));
  EXPECT_THAT(values("out_item=null.npy"), ElementsAre(7, 8, 9));
  EXPECT_THAT(read_file(folder / "out_item=2.npy.kiln.json"),
              testing::AllOf(HasSubstr("plus[item=2].total"), testing::Not(HasSubstr("item=null"))));
}

TEST_F(Expansion, TwoSweepsGiveEveryCombinationWhereTheyMeet) {
  run(R"(
- {op: probe.count, shape: [1, 1, 2], sweep: {first: [10, 20]}}
- {op: io.write, path: counted.npy}
- {op: probe.affine, inputs: {a: count, b: count}, sweep: {factor: [1, 2]}}
- {op: probe.affine, inputs: {b: count}, sweep: {factor: [3]}}
- {op: io.write, path: out.npy})");
  for (const int first : {10, 20}) {
    EXPECT_THAT(values(fmt::format("counted_first={}.npy", first)), ElementsAre(first, first + 1));
    for (const int factor : {1, 2}) {
      EXPECT_THAT(values(fmt::format("out_first={}_factor1={}_factor2=3.npy", first, factor)),
                  ElementsAre((3 * factor + 4) * first, (3 * factor + 4) * (first + 1)));
    }
  }
}

TEST_F(Expansion, ASweepMayChangeShapesAndFiles) {
  run("- {op: probe.count, sweep: {shape: [[1, 1, 2], [3, 1, 1]]}}\n" + written);
  std::filesystem::rename(folder / "out_shape=1,1,2.npy", folder / "two.npy");
  std::filesystem::rename(folder / "out_shape=3,1,1.npy", folder / "three.npy");
  run("- {op: io.read, sweep: {path: [two.npy, three.npy]}}\n" + written);
  EXPECT_THAT(values("out_path=two.npy"), ElementsAre(0, 1));
  EXPECT_THAT(values("out_path=three.npy"), ElementsAre(0, 1, 2));
}

TEST_F(Expansion, EveryValueOfASweepIsCheckedBeforeAnyWork) {
  EXPECT_THAT(mistake(counted + "- {op: probe.smear, sweep: {reach: [1, -1]}}\n" + written),
              HasSubstr("pipeline.yaml:4:40"));
  EXPECT_THAT(mistake("- {op: probe.count, sweep: {shape: [[1, 1, 2], [3]]}}\n" + written),
              HasSubstr("step 'count[shape=3]': a volume has three sizes"));
  EXPECT_THAT(mistake(counted + "- {op: probe.smear, sweep: {reach: []}}"),
              HasSubstr("1 to 1000 values, not 0"));
  EXPECT_THAT(mistake(counted + "- {op: io.write, sweep: {path: [a.npy]}}"), HasSubstr("cannot be swept"));
  EXPECT_THAT(mistake(counted + "- {op: probe.smear, sweep: {rech: [1]}}"),
              HasSubstr("did you mean 'reach'"));
  std::string many = counted;
  for (int step = 0; step < 10; ++step) many += "- {op: probe.smear, sweep: {reach: [0, 1]}}\n";
  EXPECT_THAT(mistake(many), HasSubstr("over 1000 combinations"));
  EXPECT_THAT(folder.names(), ElementsAre("pipeline.yaml"));
}

TEST(SweptNames, KeepTheEndingThatChoosesTheFormat) {
  EXPECT_EQ(with_suffix("/a.b/scan.v2.npy", "_s=0.5"), "/a.b/scan.v2_s=0.5.npy");
  EXPECT_EQ(with_suffix("/a/brain.nii.GZ", "_s=1"), "/a/brain_s=1.nii.GZ");
  EXPECT_EQ(with_suffix("/a/slices", "_s=1"), "/a/slices_s=1");
  EXPECT_EQ(with_suffix("/a/slices", "_s=0.5"), "/a/slices_s=0.5/");
  EXPECT_EQ(with_suffix("/a/slices.v2/", "_s=1"), "/a/slices.v2_s=1/");
}

TEST(SweptNames, AreNumbersWhereTheValuesWouldNotDo) {
  const auto labels = [](const std::string& first, const std::string& second) {
    return labels_of(
        {{.kind = Node::Kind::scalar, .text = first}, {.kind = Node::Kind::scalar, .text = second}}, false);
  };
  EXPECT_THAT(labels("-1.50", "hann"), ElementsAre("-1.50", "hann"));
  EXPECT_THAT(labels("a", "../b"), ElementsAre("1", "2"));
  EXPECT_THAT(labels("a", "A"), ElementsAre("1", "2"));
  EXPECT_THAT(labels("a", std::string(41, 'b')), ElementsAre("1", "2"));
}

}  // namespace expanding
}  // namespace
}  // namespace kiln::test
