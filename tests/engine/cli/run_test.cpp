#include <csignal>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "engine/cli/command.hpp"
#include "support/pipelines.hpp"

namespace kiln::test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

Json read_json(const std::filesystem::path& path) { return Json::parse(read_file(path)); }

// Slabs of one item, of which the third never ends.
constexpr const char* endless = R"(steps:
- {op: probe.count, shape: [4, 1024, 1024]}
- {op: probe.gate, warn_at: 2, hang_at: 2}
- {op: io.write, path: out.npy})";
const Words run_endless = {"run", "p.yaml", "--memory", "16M"};

TEST_F(Cli, RunWritesItsOutputAndReportsCacheMissesThenHits) {
  for (const std::string& name : devices()) {
    for (const int hits : {0, 1}) {
      const Outcome outcome = tone("run", {"--device", name, "--report", "r.json"});
      ASSERT_THAT(outcome, exits(0, "toned.npy"));
      EXPECT_EQ(outcome.out, "");
      EXPECT_THAT(load_npy(folder / "toned.npy").values(),
                  testing::Pointwise(testing::DoubleNear(1e-6), {0.0, 1.0, 2.0, 4.0}));
      const Json report = read_json(folder / "r.json");
      EXPECT_EQ(report.at("device"), device(name).id());
      EXPECT_EQ(report.at("cache"), (Json{{"hits", hits}, {"misses", 1 - hits}}));
    }
  }
  EXPECT_THAT(folder.names(), ElementsAre("in.npy", "r.json", "toned.npy", "toned.npy.kiln.json"));
}

TEST_F(Cli, RunTakesItsPipelineFromAPipe) {
  folder.write(
      "p.yaml",
      "steps:\n- {op: io.read, path: '${input}'}\n- {op: io.write, path: out.npy}\nvars: {input: null}");
  const Words piping = {"/bin/sh", "-c",
                        R"(cat p.yaml | "$0" run /dev/stdin --device cpu --set input=in.npy)",
                        install_prefix() / "bin/kiln"};
  ASSERT_THAT(Command::of_program(piping, folder.path(), environment).finish(), exits(0, "out.npy"));
  EXPECT_EQ(load_npy(folder / "out.npy").values(), load_npy(folder / "in.npy").values());
}

TEST_F(Cli, APageShowsEachValueOfASweepAndKeepsTextAsText) {
  folder.write("p.yaml", R"(# <script>alert(1)</script>
steps:
- {op: probe.count, shape: [2, 6, 5]}
- {id: <i>gate, op: probe.host_gate, warn_at: 0}
- {id: blur, op: probe.smear, macros: {BLOCK: 128}}
- {op: io.preview, path: <u>.png})");
  ASSERT_THAT(kiln({"run", "p.yaml", "--sweep", "blur.reach=0,2", "--report", "run.HTML"}),
              exits(0, "<u>_reach=2.png"));
  const std::string page = read_file(folder / "run.HTML");
  for (const char* part :
       {"<b>blur[reach=0]</b><br><small>uint32 (2, 6, 5)", "<b>&#60;u&#62;_reach=2.png</b>",
        "BLOCK=128 <small>(pinned", "<li>step &#39;&#60;i&#62;gate&#39;", "base64,iVBORw0KGgo"})
    EXPECT_THAT(page, HasSubstr(part));
  for (const char* tag : {"<script", "<i>", "<u>"}) EXPECT_THAT(page, testing::Not(HasSubstr(tag)));

  EXPECT_THAT(kiln({"check", "p.yaml", "--sweep", "reach=[1]"}), exits(2, "did you mean 'blur.reach'?"));
  EXPECT_THAT(kiln({"check", "p.yaml", "--sweep", "blur.reach=1,x"}), exits(2, "--sweep blur.reach"));
}

TEST_F(Cli, TheReportAndTheRecordSayWhatWasDone) {
  const std::string text = R"(vars: {reach: 1}
steps:
- {op: probe.count, shape: [2, 3, 4]}
- {op: probe.host_gate, warn_at: 0}
- {id: blur, op: probe.smear, reach: "${reach}", macros: {BLOCK: 128}}
- {op: io.write, path: out.npy})";
  folder.write("p.yaml", text);
  ASSERT_THAT(kiln({"run", "p.yaml", "--set", "reach=2", "--report", "r.json"}),
              exits(0, "blur: elements = 24"));

  const Json report = read_json(folder / "r.json");
  EXPECT_EQ(report.at("resumed_items"), 0);
  EXPECT_EQ(report.at("warnings"), Json::array({"step 'host_gate': the gate creaks"}));
  const Json& step = report.at("steps").at(2);
  EXPECT_EQ(step.at("id"), "blur");
  EXPECT_EQ(step.at("op"), "probe.smear");
  EXPECT_EQ(step.at("values"), (Json{{"elements", 24}}));
  const Json& kernel = step.at("kernels").at(0);
  EXPECT_EQ(kernel.at("name"), "smear");
  EXPECT_EQ(kernel.at("macros"), (Json{{"BLOCK", 128}}));
  EXPECT_EQ(kernel.at("origin"), "pinned");
  EXPECT_EQ(kernel.at("launches"), 1);
  EXPECT_GT(kernel.at("seconds"), 0);
  EXPECT_GE(step.at("seconds"), kernel.at("seconds"));
  EXPECT_GT(report.at("seconds"),
            step.at("seconds").get<double>() + report.at("compile_seconds").get<double>());

  const Json record = read_json(folder / "out.npy.kiln.json");
  EXPECT_EQ(record.at("pipeline").at("text"), text);
  EXPECT_EQ(record.at("plugins").at("probe"), "2.5.0");
  EXPECT_EQ(record.at("variables").at("reach"), 2);
  EXPECT_EQ(record.at("steps").at(2).at("variants").at("smear"), kernel.at("macros"));
}

TEST_F(Cli, ASignalEndsTheRunTidily) {
  folder.write("p.yaml", endless);
  folder.write("out.npy", "earlier");
  for (const int signal : {SIGINT, SIGTERM}) {
    Command command = start(run_endless, Command::Messages::to_terminal);
    ASSERT_TRUE(command.wait_for(" 50% 2/4"));
    command.send(signal);
    EXPECT_THAT(command.finish(), testing::AllOf(exits(130, "interrupted"), exits(130, "add --resume")));
    EXPECT_THAT(folder.names(), ElementsAre(".kiln-partial-out.npy", "in.npy", "out.npy", "p.yaml"));
    EXPECT_EQ(read_file(folder / "out.npy"), "earlier");
  }
}

TEST_F(Cli, ProgressShowsOnATerminalAndNotInAPipe) {
  folder.write("p.yaml", endless);
  Command piped = start(run_endless);
  ASSERT_TRUE(piped.wait_for("creaks"));
  piped.send(SIGINT);
  EXPECT_THAT(piped.finish().err, testing::Not(HasSubstr("\r")));
  Command watched = start(run_endless, Command::Messages::to_terminal);
  EXPECT_TRUE(watched.wait_for(" 50% 2/4"));
  watched.send(SIGINT);
  EXPECT_THAT(watched.finish().err,
              testing::ContainsRegex("\\[=+ +\\] +50% 2/4 +[0-9.]+ items/s +[0-9:]+ left"));
}

TEST_F(Cli, PeakMemoryDoesNotGrowWithTheNumberOfSlabs) {
#ifdef KILN_SANITIZED
  GTEST_SKIP() << "a sanitizer holds on to memory that is freed";
#endif
  folder.write("p.yaml", R"(vars: {items: null}
steps:
- {op: probe.count, shape: ["${items}", 512, 512]}
- {op: probe.gate}
- {op: io.write, path: out.npy})");
  const auto peak_kilobytes = [&](int items) {
    const Outcome outcome =
        kiln({"run", "p.yaml", "--memory", "8M", "--set", fmt::format("items={}", items)});
    EXPECT_THAT(outcome, exits(0));
    return outcome.peak_kilobytes;
  };
  // An item is 1 MiB, so a run that held the volume would grow by 112 MiB.
  EXPECT_LT(peak_kilobytes(128), peak_kilobytes(16) + 8192);
}

}  // namespace
}  // namespace kiln::test
