// Names, paths and values stay text in all that the command prints and writes.
#include "core/files.hpp"
#include "engine/cli/command.hpp"
#include "kiln/json.hpp"
#include "pipeline/printable.hpp"

namespace kiln::test {
namespace {
namespace plain_text {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// NOLINTBEGIN(misc-misleading-bidirectional)
const std::string hostile = "é\x1b[2J\r\xc2\x9b\x9b\xe2\x80\xae<script>\"'&";
const std::string shown = R"(é\x1b[2J\x0d\u009b\x9b\u202e)";

auto is_harmless() {
  return AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\r")), Not(HasSubstr("\x9b")),
               Not(HasSubstr("\xe2\x80\xae")));
}
// NOLINTEND(misc-misleading-bidirectional)

TEST(Printable, KeepsWritingAndSpellsOutTheRest) {
  EXPECT_EQ(printable("Größe 体積 🙂\n\ta\r\n"), "Größe 体積 🙂\n\ta\n");
  EXPECT_EQ(printable(hostile), shown + "<script>\"'&");
  // Too long a form of escape, a surrogate, and a character that is cut short.
  EXPECT_EQ(printable("\xc0\x9b\xed\xa0\x80\xe2\x80"), R"(\xc0\x9b\xed\xa0\x80\xe2\x80)");
  EXPECT_EQ(printable_line("a\nb\tc"), "a b c");
}

using PlainText = Cli;

TEST_F(PlainText, InMessagesTablesPagesAndJson) {
  std::filesystem::rename(folder / "in.npy", folder / (hostile + ".npy"));
  const std::string pipeline = folder.write(hostile + ".yaml", R"(
vars: {name: null}
steps:
- {id: "${name}", op: io.read, path: "${name}.npy"}
- {op: io.write, path: "${name}\nout.npy"})");
  const auto with_name = [&](Words words) {
    words.insert(words.end(), {pipeline, "--set", "name=" + hostile});
    return kiln(words);
  };
  const Outcome run = with_name({"run", "--device", "cpu", "--report", "r.html", "--report", "r.json"});
  ASSERT_THAT(run, exits(0, shown));
  EXPECT_THAT(run.err, is_harmless());
  EXPECT_THAT(read_file(folder / "r.html"),
              AllOf(is_harmless(), HasSubstr(shown + "&#60;script"), Not(HasSubstr("<script"))));
  for (const std::string& file : Words{"r.json", hostile + "\nout.npy.kiln.json"}) {
    const Value json = from_json(read_file(folder / file));
    EXPECT_THAT(member(member(json, "steps").as_list().at(0), "id").as_string(),
                AllOf(testing::StartsWith("é\x1b[2J\r"), testing::EndsWith("<script>\"'&")));
  }

  const Outcome check = with_name({"check"});
  EXPECT_THAT(check.out + check.err, AllOf(is_harmless(), HasSubstr(shown)));
  EXPECT_EQ(std::ranges::count(check.out, '\n'), 2);
  EXPECT_THAT(kiln({"__complete", "kiln run "}).out, is_harmless());
}

TEST_F(PlainText, InMistakesOfUsage) {
  for (const Words& words : std::vector<Words>{{hostile},
                                               {"--" + hostile},
                                               {"cache", hostile},
                                               {"ops", hostile},
                                               {"ops", "a", hostile},
                                               {"run", hostile},
                                               {"new-plugin", hostile}}) {
    const Outcome outcome = kiln(words);
    EXPECT_THAT(outcome, exits(2));
    EXPECT_THAT(outcome.out + outcome.err, is_harmless());
  }
}

}  // namespace plain_text
}  // namespace
}  // namespace kiln::test
