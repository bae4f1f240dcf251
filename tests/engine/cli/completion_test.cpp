#include <gmock/gmock.h>

#include <sstream>

#include "core/files.hpp"
#include "engine/cli/command.hpp"

namespace kiln::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::StartsWith;

class Completion : public Cli {
 protected:
  Completion() {
    folder.write("my own.yaml", R"yaml(
vars: {type: null, loud: false, "it's $(odd)": 1, class: exact}
steps:
  - {op: io.read, path: in.npy, dtype: "${type}"}
  - {op: tone.gamma, accuracy: "${class}"}
  - {op: tone.gamma}
  - {id: 'a "b"', op: io.write, path: out.npy}
)yaml");
  }

  std::string answer(const std::string& to_cursor, const std::string& rest = "") const {
    const Outcome outcome = kiln({"__complete", to_cursor, to_cursor + rest});
    EXPECT_THAT(outcome, exits(0));
    return outcome.out;
  }

  Words offers(const std::string& to_cursor, const std::string& rest = "") const {
    std::istringstream lines(answer(to_cursor, rest));
    Words words;
    for (std::string line; std::getline(lines, line);) words.push_back(line.substr(0, line.find('\t')));
    return {words.begin() + 1, words.end()};
  }

  /// The last argument that a command gets once bash has put the one offer in place of `word`, and closed the
  /// quote that `before` left open.
  std::string in_bash(const std::string& before, const std::string& word,
                      const std::string& quote = "") const {
    const std::string script = R"bash(
      source <("$1" completion bash)
      compopt() { echo -n "[$2]"; }
      kiln() { echo -n "${@: -1}"; }
      COMP_LINE=$2$3 COMP_POINT=$((${#2} + ${#3}))
      _kiln "$1" "$3"
      eval "$2${COMPREPLY[*]}$4")bash";
    const Words words = {"/bin/bash", "-c", script, "bash", install_prefix() / "bin/kiln",
                         before,      word, quote};
    return Command::of_program(words, folder.path(), environment).finish().out;
  }
};

TEST_F(Completion, OffersCommandsAndTheirOptions) {
  EXPECT_THAT(offers("kiln "), IsSupersetOf({"run", "tune", "schema", "completion"}));
  EXPECT_THAT(offers("kiln _"), IsEmpty());
  EXPECT_EQ(answer("kiln ru"), "words\tru\nrun\tRun a pipeline\n");
  EXPECT_THAT(offers("kiln --v"), ElementsAre("--version"));
  EXPECT_THAT(offers("kiln run --re"), ElementsAre("--report", "--resume"));
  EXPECT_THAT(offers("kiln run --resume tomo_fbp "), Contains("--set"));
  EXPECT_THAT(offers("kiln check x --d"), IsEmpty());
  EXPECT_THAT(kiln({"--help"}).out, Not(testing::HasSubstr("__complete")));
}

TEST_F(Completion, OffersTheValuesOfArguments) {
  folder.write("broken/plugin.yaml", "name: broken\nops: 3\n");
  environment["KILN_PLUGIN_PATH"] += ":broken";
  EXPECT_THAT(offers("kiln cache "), ElementsAre("clear", "list", "prune", "stats", "verify"));
  EXPECT_THAT(offers("kiln ops ton"), ElementsAre("tone", "tone.gamma"));
  folder.write("own/plugin.yaml",
               "name: p\nops: {twice: {outputs: {y: {dtype: int8, shape: []}}, element: 2}}");
  EXPECT_THAT(offers("kiln test-plugin own --op "), ElementsAre("twice"));
  EXPECT_THAT(offers("kiln test-plugin --op g", " tone"), ElementsAre("gamma"));
  EXPECT_THAT(offers("kiln run --device c"), ElementsAre("cpu", "cuda", "cuda:all"));
  EXPECT_THAT(offers("kiln run --device=cp"), ElementsAre("--device=cpu"));
  EXPECT_THAT(offers("kiln compile --arch sm_9"), ElementsAre("sm_90"));
  EXPECT_EQ(answer("kiln run --report r"), "files\tr\n");
  EXPECT_EQ(answer("kiln run --memory "), "words\t\n");
}

TEST_F(Completion, OffersPipelines) {
  folder.write("more/two\nlines.yaml", "");
  folder.write("more/one.yml", "");
  folder.write("more/notes.txt", "");
  environment["HOME"] = folder.path();
  EXPECT_THAT(offers("kiln run --device cpu tomo_fb"), ElementsAre("tomo_fbp"));
  EXPECT_THAT(offers("kiln run m"), ElementsAre("more/", "my own.yaml"));
  EXPECT_THAT(offers("kiln run 'my o"), ElementsAre("my own.yaml"));
  EXPECT_THAT(offers("kiln run ~/more/"), ElementsAre("~/more/one.yml"));
}

TEST_F(Completion, ReadsThePipelineOnTheLine) {
  const std::string line = "kiln tune my\\ own.yaml ";
  EXPECT_THAT(offers(line + "--set "), ElementsAre("class=", "it's $(odd)=", "loud=", "type="));
  EXPECT_THAT(offers(line + "--set type=fl"), ElementsAre("type=float16", "type=float32", "type=float64"));
  EXPECT_THAT(offers(line + "--set loud="), ElementsAre("loud=false", "loud=true"));
  EXPECT_THAT(offers(line + "--set=class=e"), ElementsAre("--set=class=exact"));
  EXPECT_THAT(offers(line + "--step "), ElementsAre("a \"b\"", "gamma", "gamma_2", "read"));
  EXPECT_THAT(offers(line + "--job "), ElementsAre("gamma"));
  const std::string compile = "kiln compile 'my own.yaml' ";
  EXPECT_THAT(offers(compile + "--macro "), ElementsAre("BLOCK="));
  EXPECT_THAT(offers(compile + "--step gamma --macro BLOCK=1"), ElementsAre("BLOCK=128"));
  EXPECT_THAT(offers(compile + "--step read --macro "), IsEmpty());
  EXPECT_THAT(offers("kiln run --set l", " \"my own.yaml\""), ElementsAre("loud="));
  EXPECT_THAT(answer("kiln run tomo_fbp --set input="), StartsWith("files\t"));
  for (const std::string pipeline : {"", "gone.yaml", "in.npy", "."})
    EXPECT_THAT(offers("kiln run " + pipeline + " --set "), IsEmpty());
}

TEST_F(Completion, BashKeepsNamesAsText) {
  EXPECT_EQ(in_bash("kiln run ", "my\\ o"), "my own.yaml");
  EXPECT_EQ(in_bash("kiln run --device cuda:", "a"), "cuda:all");
  EXPECT_EQ(in_bash("kiln run --report ", "x"), "[default]--report");
  for (const std::string quote : {"", "'", "\""}) {
    EXPECT_EQ(in_bash("kiln run 'my own.yaml' --set " + quote, "i", quote), "[nospace]it's $(odd)=");
    EXPECT_EQ(in_bash("kiln tune 'my own.yaml' --step " + quote, "a", quote), "a \"b\"");
  }
}

TEST_F(Completion, HasAScriptForEachShell) {
  for (const char* shell : {"bash", "zsh", "fish"})
    EXPECT_THAT(kiln({"completion", shell}).out, testing::HasSubstr(" __complete "));
  EXPECT_THAT(kiln({"completion", "csh"}), exits(2, "bash"));
}

}  // namespace
}  // namespace kiln::test
