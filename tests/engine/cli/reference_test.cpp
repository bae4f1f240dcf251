#include <gmock/gmock.h>

#include "core/files.hpp"
#include "engine/cli/command.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ReferencePages : public Cli {
 protected:
  ReferencePages() {
    folder.write("own/plugin.yaml", R"yaml(name: own
ops:
  level:
    inputs: {image: {dtype: float32}}
    outputs: {level: {like: image}}
    element: image
  cut:
    summary: "a | b <i>c</i> *d* [e](f) snake_case `g|<h>` `i\nj"
    description: "# No heading"
    inputs:
      image: {dtype: [float32, float64], rank: [2, 3]}
      level: {dtype: float32, optional: true, from: level, unless: at}
    outputs: {result: {like: image}}
    params:
      at: {type: float32, min: 0, unit: m, optional: true}
      table: {type: input_path, default: "a`b.txt"}
    kernel: {source: cut.cu, entry: cut, block: [N], grid: [1], macros: {N: {values: [1, 2]}},
             constraints: [N < 2 || N > 1], requires: {arch: sm_80}}
)yaml");
    folder.write("own/cut.cu", "");
    environment["KILN_PLUGIN_PATH"] = "own";
  }
};

TEST_F(ReferencePages, ShowWhatTheManifestDeclaresAsText) {
  ASSERT_THAT(kiln({"ops", "--markdown", "new/pages"}), exits(0));
  const std::string summary = R"(| a \| b \<i>c\</i> \*d\* \[e](f) snake_case `g\|<h>` \`i j |)";
  EXPECT_THAT(read_file(folder / "new/pages/README.md"),
              AllOf(HasSubstr("| [`own.cut`](own.md#owncut) " + summary), HasSubstr("(io.md#ioread)")));
  const std::string page = read_file(folder / "new/pages/own.md");
  for (const char* part :
       {"\n## own.cut\n", "\n\\# No heading\n", "| `image` | float32 or float64; 2-D or 3-D |",
        "or `at` is given, it is the output `level` of an implied step of own.level.",
        "| `at` | a number of at least 0, in m | optional |\n", "| `` a`b.txt `` |", "[`cut`](#job-cut)",
        "\n### Job cut\n", "It runs on sm_80 or later", "| `N` | `1`, `2` | `1` |\n", "- `N < 2 || N > 1`"})
    EXPECT_THAT(page, HasSubstr(part));
  EXPECT_THAT(page, Not(HasSubstr(folder.path().string())));
  EXPECT_THAT(kiln({"ops", "own.cut"}).out, HasSubstr("an implied step of own.level"));
}

TEST_F(ReferencePages, ReplaceOnlyTheirOwnKind) {
  folder.write("README.md", "Mine.");
  EXPECT_THAT(kiln({"ops", "--markdown", "."}), exits(2, "README.md is not a page that Kiln wrote"));
  EXPECT_FALSE(std::filesystem::exists(folder / "own.md"));
  for (int time = 0; time < 2; ++time) EXPECT_THAT(kiln({"ops", "own", "--markdown", "."}), exits(0));
  EXPECT_TRUE(std::filesystem::exists(folder / "own.md"));
  EXPECT_FALSE(std::filesystem::exists(folder / "io.md"));
  EXPECT_EQ(read_file(folder / "README.md"), "Mine.");
  EXPECT_THAT(kiln({"ops", "onw", "--markdown", "."}), exits(2, "did you mean 'own'?"));
  EXPECT_THAT(kiln({"ops", "--markdown", "in.npy"}), exits(2, "in.npy cannot be made"));
}

}  // namespace
}  // namespace kiln::test
