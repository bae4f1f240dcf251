#include "engine/cli/command.hpp"
#include "engine/probe/test_plugins.hpp"
#include "engine/tune/tuning_lab.hpp"
#include "kiln/json.hpp"
#include "tune/space.hpp"

namespace kiln::test {
namespace {

class TuneCommand : public testing::Test {
 protected:
  Outcome kiln(const Words& words) const {
    return Command(words, lab.folder.path(),
                   {{"KILN_PLUGIN_PATH", lab.folder / "trap"}, {"KILN_CACHE_DIR", lab.cache.path()}},
                   Command::Messages::to_pipe)
        .finish();
  }

  Outcome on_pipeline(const std::string& command, Words options) const {
    options.insert(options.begin(), {command, "pipeline.yaml"});
    if (command != "compile") options.insert(options.end(), {"--device", "cpu"});
    return kiln(options);
  }

  [[nodiscard]] Value report() const { return from_json(read_file(lab.folder / "r.json")); }

  /// The step's mode and its origin.
  std::string variant_in(const std::string& command, Words options = {}) const {
    options.insert(options.end(), {"--report", "r.json"});
    EXPECT_THAT(on_pipeline(command, options), exits(0));
    const Value kernel = member(member(report(), "steps").as_list().at(1), "kernels").as_list().at(0);
    return member(member(kernel, "macros"), "MODE").as_string() + " " + member(kernel, "origin").as_string();
  }

  TuningLab lab;
};

TEST_F(TuneCommand, TakesAPipelineThatDropsEveryStepOfAPlugin) {
  lab.folder.write("trap/plugin.yaml", R"yaml(name: trap
ops:
  ones:
    outputs: {result: {dtype: float32, shape: [50]}}
    kernel:
      {source: fill.cu, entry: fill, args: [result, size(result)], block: [64], grid: [1],
       macros: {ELEMENT: {values: [float]}, USUAL: {values: [1]}, LAST: {values: [1, 2]}}}
)yaml");
  lab.folder.write("pipeline.yaml", "steps: [{op: trap.ones}, {op: io.write, path: a.npy, when: false}]");
  EXPECT_THAT(on_pipeline("tune", {}), exits(0));
}

TEST_F(TuneCommand, ReportsInT4AndAsATable) {
  lab.use_step("{op: trap.twice, accuracy: exact, sweep: {MODE: [skip, no_compile, traps, rough]}}");
  const Outcome outcome = on_pipeline("tune", {"--report", "r.json", "--report", "r.html"});
  ASSERT_THAT(outcome, exits(0));
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("operations/s .* MODE=good BLOCK=64 UNUSED=0 +winner, default"));
  EXPECT_THAT(read_file(lab.folder / "r.html"), testing::HasSubstr("<svg"));

  const Value t4 = report();
  std::vector<std::string> verdicts;
  for (const Value& result : member(t4, "results").as_list()) {
    const std::string verdict = member(result, "invalidity").as_string();
    verdicts.push_back(member(member(result, "configuration"), "MODE").as_string() + " " + verdict);
    EXPECT_EQ(member(result, "correctness").as_int(), verdict == "correct" ? 1 : 0);
    EXPECT_EQ(member(member(result, "times"), "runtimes").as_list().empty(), verdict != "correct");
  }
  EXPECT_THAT(verdicts, testing::ElementsAre("good correct", "skip correctness", "traps runtime",
                                             "no_compile compile", "rough constraints"));
}

TEST_F(TuneCommand, TheWinnerServesRunAndCompileAndCanBeExported) {
  lab.use_step("{op: trap.dawdle}");
  ASSERT_THAT(on_pipeline("tune", {"--export", "best.yaml", "--budget", "5m"}), exits(0));
  EXPECT_EQ(variant_in("run"), "good tuned");
  EXPECT_EQ(variant_in("compile", {"--arch", "cpu"}), "good tuned");
  EXPECT_THAT(kiln({"cache", "list"}).out, testing::ContainsRegex("trap.dawdle .* standard +MODE=good"));

  std::filesystem::remove(lab.cache / "kernels");  // The link to what other tests are using.
  ASSERT_THAT(kiln({"cache", "clear"}), exits(0));
  EXPECT_EQ(kiln({"cache", "list"}).out, "");
  lab.use_step("{op: trap.dawdle, macros: best.yaml}");
  EXPECT_EQ(variant_in("run"), "good pinned");
}

TEST_F(TuneCommand, DamagedResultsAreFoundAndPruned) {
  std::filesystem::remove(lab.cache / "kernels");
  lab.cache.write("tuning/trap.twice/0.result", "nonsense");
  EXPECT_THAT(kiln({"cache", "verify"}), exits(1, "1 of 1 entries are damaged"));
  EXPECT_THAT(kiln({"cache", "prune"}).out, testing::HasSubstr("removed 1"));
  EXPECT_THAT(kiln({"cache", "verify"}), exits(0));
}

TEST_F(TuneCommand, TheResultsOfANewerReleaseAreNamedAndKept) {
  const auto result =
      lab.cache.write("tuning/trap.dawdle/0.result", "kiln-tuning-result-2 and what else it holds");
  lab.use_step("{op: trap.dawdle}");
  EXPECT_THAT(on_pipeline("run", {}),
              exits(0, "0.result is from a newer release of Kiln, and is not used\n"));
  std::filesystem::remove(lab.cache / "kernels");
  EXPECT_THAT(kiln({"cache", "verify"}), exits(0));
  EXPECT_THAT(kiln({"cache", "prune"}), exits(0));
  EXPECT_TRUE(std::filesystem::exists(result));
}

TEST_F(TuneCommand, RefusesAVastSpaceAtOnceUnlessTheStepNarrowsIt) {
  std::string macros;
  for (int i = 0; i < 30; ++i) macros += fmt::format("M{}: {{values: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}}, ", i);
  std::string manifest = read_file(lab.folder / "trap/plugin.yaml");
  lab.folder.write("trap/plugin.yaml",
                   manifest.insert(manifest.find("MODE: {values: [slow, good]}"), macros));
  lab.use_step("{op: trap.dawdle}");
  EXPECT_THAT(on_pipeline("tune", {}), exits(2, "a sweep takes at most 1000000"));

  std::string lists;
  for (int i = 0; i < 30; ++i) lists += fmt::format("M{}: [{}], ", i, i < 2 ? "3, 4" : "5");
  lab.use_step("{op: trap.dawdle, sweep: {" + lists + "}}");
  const Pipeline pipeline = load_pipeline(lab.request(), lab.engine().registry());
  EXPECT_EQ(tune::Space(pipeline, 1, *pipeline.steps[1].variants[0].job, {}).variants().size(), 1 + 2 * 2);
}

TEST_F(TuneCommand, FailsButReportsWhenThereIsNoWinner) {
  lab.use_step("{op: trap.careless}");
  EXPECT_THAT(on_pipeline("tune", {"--report", "r.json"}), exits(1, "reference variant"));
  EXPECT_EQ(member(member(report(), "results").as_list().at(0), "invalidity"), "correctness");
}

TEST_F(TuneCommand, KnowsCopiedImpliedAndFusedStepsByTheIdThatWasWritten) {
  lab.folder.write("pipeline.yaml", R"(steps:
- {op: eikonal.model, shape: [20, 30]}
- {id: blur, op: image.gaussian, sweep: {sigma: [1, 2]}}
- {id: half, op: image.expression, expression: a / 2}
- {id: bytes, op: image.convert, dtype: uint8}
- {id: full, op: image.rescale, inputs: {image: model}}
- {op: io.write, inputs: {array: bytes}, path: a.npy}
- {op: io.write, inputs: {array: full}, path: b.npy})");
  // An export names the steps that were chosen, without tuning them.
  for (const auto& [id, chosen] :
       {std::pair{"blur", "blur[sigma=1], blur[sigma=2]\n"},
        std::pair{"half", "bytes[sigma=1], bytes[sigma=2]\n"}, std::pair{"full", "full.range, full\n"}}) {
    EXPECT_THAT(on_pipeline("tune", {"--step", id, "--export", "best.yaml"}), exits(2, chosen));
  }
}

TEST_F(TuneCommand, RefusesBadOptionsBeforeAnyWork) {
  lab.use_step("{op: trap.twice}\n- {op: trap.dawdle}");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--step", "twise"}, "did you mean 'twice'?"},
      {{"--step", "read"}, "launches no kernel"},
      {{"--job", "dawdel"}, "did you mean 'dawdle'?"},
      {{"--budget", "soon"}, "--budget takes a time"},
      {{"--timeout", "0s"}, "--timeout takes a time"},
      {{"--report", "in.npy"}, "would replace the input"},
      {{"--report", "r.html", "--report", "r.html"}, "is an output too"},
      {{"--export", "best.txt"}, "ends in .yaml"},
      {{"--export", "best.yaml"}, "choose with --step or --job from: twice, dawdle"}};
  for (const auto& [options, message] : cases) EXPECT_THAT(on_pipeline("tune", options), exits(2, message));
}

}  // namespace
}  // namespace kiln::test
