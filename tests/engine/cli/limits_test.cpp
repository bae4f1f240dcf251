// Past each limit comes a quick refusal, and at it a result, both under a cap on memory and time.
#include <functional>

#include "core/files.hpp"
#include "engine/cli/command.hpp"

namespace kiln::test {
namespace {
namespace limiting {

std::string repeated(int count, const std::function<std::string(int)>& part) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part(i);
  return text;
}

std::string numbers(int count) {
  return "[" + repeated(count, [](int i) { return fmt::format("{},", i); }) + "]";
}

class PipelineLimits : public Cli {
 protected:
  Outcome capped(const std::string& command, const std::string& pipeline) {
    Words words = {"/usr/bin/prlimit", "--nofile=256:4096"};
#ifndef KILN_SANITIZED
    words.insert(words.end(), {"--data=1500000000", "--cpu=30"});
#endif
    words.insert(words.end(), {install_prefix() / "bin/kiln", command, folder.write("p.yaml", pipeline)});
    if (command == "run") words.insert(words.end(), {"--device", "cpu"});
    return Command::of_program(words, folder.path(), environment).finish();
  }

  static std::string gates(int count) {
    return repeated(count, [](int) { return "- op: probe.host_gate\n"; });
  }
  static std::string swept(int values) {
    return "steps:\n- {op: probe.count, shape: [1, 1, 1], sweep: {first: " + numbers(values) + "}}\n";
  }
  const std::string one_step = "steps:\n- {op: probe.count, shape: [1, 1, 1]}\n";
};

TEST_F(PipelineLimits, Steps) {
  EXPECT_THAT(capped("check", one_step + gates(999)), exits(0));
  EXPECT_THAT(capped("check", one_step + gates(1000)),
              exits(2, "p.yaml:2:1: a pipeline may have 1000 steps, not 1001"));
}

TEST_F(PipelineLimits, Sweeps) {
  EXPECT_THAT(capped("check", swept(1001)), exits(2, "takes 1 to 1000 values, not 1001"));
  EXPECT_THAT(capped("check", swept(1000) + gates(999)),
              exits(2, "would make 1000000 steps, and a run may have 10000"));
  EXPECT_THAT(capped("check", swept(1000) + "- {op: probe.total, cut: [" +
                                  repeated(20'000, [](int) { return "0,"; }) + "]}"),
              exits(2, "too large to copy for each value"));
  const auto sweeping_gate = [](int) { return "- {op: probe.host_gate, sweep: {hoard: [0]}}\n"; };
  EXPECT_THAT(capped("check", swept(1) + repeated(16, sweeping_gate)),
              exits(2, "may sweep 16 parameters, not 17"));
}

TEST_F(PipelineLimits, TheLargestSweepIsPlanned) {
  EXPECT_THAT(capped("check", swept(1000) + gates(9)), exits(0));
}

TEST_F(PipelineLimits, ASweepMayHaveMoreOutputsThanFilesAreUsuallyOpen) {
  ASSERT_THAT(capped("run", swept(300) + "- {op: io.write, path: out.npy}"), exits(0, "wrote 300 outputs"));
  EXPECT_THAT(load_npy(folder / "out_first=299.npy").values(), testing::ElementsAre(299));
}

TEST_F(PipelineLimits, VariablesThatExpandIntoEachOther) {
  const auto chain = [&](int count, const std::string& first, const std::string& next) {
    const auto link = [&](int i) {
      return fmt::format("  v{}: {}\n", i + 1, fmt::format(fmt::runtime(next), fmt::format("${{v{}}}", i)));
    };
    return capped("check", "vars:\n  v0: " + first + "\n" + repeated(count, link) + one_step);
  };
  EXPECT_THAT(chain(999, "a", "{0}b"), exits(0));
  EXPECT_THAT(chain(1000, "a", "{0}"), exits(2, "may have 1000 variables, not 1001"));
  EXPECT_THAT(chain(999, "a", "{0}{0}"), exits(2, "too large once its variables are expanded"));
  EXPECT_THAT(chain(999, "a", "['{0}', '{0}']"), exits(2, "too large once its variables are expanded"));
  EXPECT_THAT(chain(999, "a", "[[[[[[[['{0}']]]]]]]]"), exits(2, "'v9' is nested more than 64 levels deep"));
  EXPECT_THAT(chain(2, "${v2}", "{0}"),
              exits(2, "'v2' has no value yet; a default can use only those above it"));
  EXPECT_THAT(chain(0, "${v0}", ""), exits(2, "'v0' has no value yet"));
}

}  // namespace limiting
}  // namespace
}  // namespace kiln::test
