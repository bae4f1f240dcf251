#include "core/files.hpp"
#include "engine/cli/command.hpp"
#include "engine/probe/test_plugins.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST_F(Cli, HelpAndVersionGoToStdout) {
  for (const auto& [arguments, text] : {std::pair<Words, std::string>({"--help"}, "doctor"),
                                        {{"run", "--help"}, "--memory"},
                                        {{"--version"}, "kiln "}}) {
    const Outcome outcome = kiln(arguments);
    EXPECT_THAT(outcome, exits(0));
    EXPECT_THAT(outcome.out, HasSubstr(text));
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(Cli, BadUsageExitsWithTwoAndWritesNothing) {
  const std::vector<std::pair<Outcome, std::string>> cases = {
      {kiln({}), "name a command"},
      {kiln({"rnu"}), "did you mean 'run'?"},
      {kiln({"run"}), "pipeline"},
      {kiln({"run", "tomo_fpb"}), "did you mean 'tomo_fbp'?"},
      {kiln({"run", "./gone.yaml"}), "gone.yaml: No such file"},
      {kiln({"run", "in.npy"}), "in.npy is not a text file"},
      {kiln({"cache", "burn"}), "burn"},
      {kiln({"ops", "tone.gama"}), "did you mean 'tone.gamma'?"},
      {tone("run", {"--fast"}), "--fast"},
      {tone("run", {"--set", "power"}), "NAME=VALUE"},
      {tone("run", {"--set", "powr=2"}), "did you mean 'power'?"},
      {tone("run", {"--set", "input=\033[2J.npy"}), "\\x1b[2J.npy: no such file"},
      {tone("run", {"--device", "gpu"}), "auto, cpu, cuda"},
      {tone("run", {"--memory", "lots"}), "256M"},
      {tone("run", {"--memory", "4"}), "raise --memory"},
      {tone("run", {"--report", "in.npy"}), "replace the input"},
      {tone("run", {"--report", "toned.npy.kiln.json"}), "is an output too"},
      {tone("run", {"--report", "gone/report.json"}), "does not exist"},
      {tone("check", {"--set", "power=0,5"}), "decimal point"},
      {tone("compile"), "--arch"},
      {tone("compile", {"--arch", "90"}), "sm_90"}};
  for (const auto& [outcome, message] : cases) {
    EXPECT_THAT(outcome, exits(2, message));
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_THAT(folder.names(), ElementsAre("in.npy"));
}

TEST_F(Cli, OtherFailuresExitWithOne) {
  EXPECT_THAT(tone("run", {"--device", "cuda:99"}), exits(1, "cannot use the device 'cuda:99'"));
  folder.write("p.yaml", "steps: [{op: probe.count, shape: [1, 1, 1]}, {op: probe.gate, fail_at: 0}]");
  EXPECT_THAT(kiln({"run", "p.yaml"}), exits(1, "error: step 'gate': the gate is shut\n"));
}

TEST_F(Cli, CheckShowsShapesAndTouchesNothing) {
  const Outcome outcome = tone("check");
  EXPECT_THAT(outcome, exits(0, "ready to run"));
  EXPECT_THAT(outcome.out, ContainsRegex(R"(gamma +tone.gamma +result: float32 \(2, 2\))"));
  EXPECT_THAT(folder.names(), ElementsAre("in.npy"));
  EXPECT_THAT(cache.names(), ElementsAre());
}

TEST_F(Cli, AutoSaysWhichDeviceItTookAndWhy) {
  environment["CUDA_VISIBLE_DEVICES"] = "-1";
  EXPECT_THAT(tone("run").err, ContainsRegex("^device: cpu \\(.+\\): .*(driver|GPU|CUDA)"));
  EXPECT_THAT(tone("run", {"--device", "cpu"}).err, Not(HasSubstr("device:")));
}

TEST_F(Cli, CompileFillsTheCacheWithoutAGpu) {
  environment["CUDA_VISIBLE_DEVICES"] = "-1";
  if (testing::Value(kiln({"doctor"}).out, ContainsRegex("NVRTC +not usable"))) GTEST_SKIP() << "no NVRTC";
  EXPECT_THAT(tone("compile", {"--arch", "sm_90"}), exits(0, "1 compiled, 0 already"));
  EXPECT_THAT(tone("compile", {"--arch", "sm_90", "--report", "r.json"}), exits(0, "0 compiled, 1 already"));
  EXPECT_THAT(read_file(folder / "r.json"),
              AllOf(HasSubstr(R"("device": "sm_90")"), HasSubstr(R"("hits": 1)")));
  EXPECT_THAT(kiln({"cache", "list"}).out, ContainsRegex("tone.gamma +sm_90 +PTX, CUBIN .* BLOCK=256"));
  EXPECT_THAT(folder.names(), ElementsAre("in.npy", "r.json"));
}

TEST_F(Cli, ACompileErrorNamesTheAuthorsLineAndTheMacroSet) {
  folder.write("mine/plugin.yaml", read_file(test_plugins() / "tone/plugin.yaml"));
  folder.write("mine/gamma.cu", read_file(test_plugins() / "tone/gamma.cu") + "int broken = undeclared;\n");
  environment["KILN_PLUGIN_PATH"] = "mine";
  const Outcome outcome = tone("run", {"--set", "macros=large_blocks"});
  EXPECT_THAT(outcome, exits(1, "macro set 'large_blocks'"));
  EXPECT_THAT(outcome.err,
              AllOf(ContainsRegex("mine/gamma.cu[:(]5"), HasSubstr("undeclared"), HasSubstr("BLOCK=512")));
  EXPECT_THAT(folder.names(), ElementsAre("in.npy", "mine"));
}

TEST_F(Cli, AKernelThatCrashesOnTheCpuIsAFailureWithAMessage) {
  folder.write("mine/plugin.yaml", read_file(test_plugins() / "tone/plugin.yaml"));
  folder.write("mine/gamma.cu", R"(
    extern "C" __global__ void apply_gamma(const float*, float*, long long count, float) {
      *reinterpret_cast<volatile float*>(count) = 1;
    })");
  environment["KILN_PLUGIN_PATH"] = "mine";
  EXPECT_THAT(tone("run", {"--device", "cpu"}), exits(1, "crashed"));
  EXPECT_THAT(folder.names(), testing::Not(testing::Contains("toned.npy")));
}

TEST_F(Cli, CacheCommandsFindAndMendDamage) {
  ASSERT_THAT(tone("compile", {"--arch", "cpu"}), exits(0));
  EXPECT_THAT(kiln({"cache", "list"}).out, ContainsRegex("tone.gamma +cpu +host code"));
  EXPECT_THAT(kiln({"cache", "stats"}).out, ContainsRegex("entries +1\n"));
  EXPECT_THAT(kiln({"cache", "verify"}), exits(0));

  const auto entry = std::filesystem::directory_iterator(cache / "kernels")->path();
  std::filesystem::resize_file(entry, 100);
  EXPECT_THAT(kiln({"cache", "verify"}), exits(1, "1 of 1 entries are damaged"));
  EXPECT_THAT(tone("run", {"--device", "cpu"}), exits(0, "warning: "));
  EXPECT_THAT(kiln({"cache", "prune"}).out, HasSubstr("removed 0"));
  EXPECT_THAT(kiln({"cache", "clear"}).out, HasSubstr("removed 1"));
  EXPECT_EQ(kiln({"cache", "list"}).out, "");
}

TEST_F(Cli, AnUnusableCacheCostsOnlyAWarning) {
  environment["KILN_CACHE_DIR"] = folder / "in.npy/cache";
  EXPECT_THAT(tone("run"), exits(0, "warning: "));
  EXPECT_THAT(kiln({"doctor"}).out, ContainsRegex("cache +not usable"));
}

TEST_F(Cli, OpsAndDoctorShowGoodPluginsBesideBrokenOnes) {
  folder.write("broken/plugin.yaml", "name: broken\nops: 3\n");
  environment["KILN_PLUGIN_PATH"] += ":broken:nowhere";
  const Outcome all = kiln({"ops"});
  EXPECT_THAT(all, exits(0, "broken/plugin.yaml:2:6: "));
  EXPECT_THAT(all.out, AllOf(HasSubstr("io.read"), ContainsRegex("tone.gamma +Raise every")));
  EXPECT_THAT(kiln({"ops", "tone"}).out, AllOf(HasSubstr("tone.gamma"), Not(HasSubstr("io.read"))));
  EXPECT_THAT(kiln({"ops", "tone.gamma"}).out,
              AllOf(HasSubstr("at least 0; default 0.5"), HasSubstr("[128, 256, 512]")));

  const Outcome doctor = kiln({"doctor"});
  EXPECT_THAT(doctor, exits(0));
  EXPECT_THAT(doctor.out,
              AllOf(ContainsRegex("plugin tone +1.0.0"), ContainsRegex("plugin broken +not usable"),
                    HasSubstr("no plugin in nowhere"), HasSubstr("--device auto")));
}

}  // namespace
}  // namespace kiln::test
