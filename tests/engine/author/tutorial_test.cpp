#include <sstream>

#include "core/files.hpp"
#include "core/system.hpp"
#include "engine/author/author_cli.hpp"
#include "kiln/text.hpp"

namespace kiln::test::tutorial {
namespace {

struct Block {
  std::string language;
  std::vector<std::string> lines = {};
};

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  bool is_inside = false;
  std::istringstream text(page);
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({line.substr(3)});
    } else if (is_inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

using Tutorial = AuthorCli;

// Commands run in one shell, files are written as they come, and what the page shows as output must appear.
TEST_F(Tutorial, RunsAsItIsWritten) {
  if (!has_nvrtc()) GTEST_SKIP() << "no NVRTC";
  if (devices() == Words{"cpu"} && !has_barriers("cpu")) GTEST_SKIP() << "no Boost.Context";
  // Where the user's Python lacks NumPy, scripts/test has made .venv.
  environment["PATH"] = join({install_prefix() / "bin", std::filesystem::absolute(".venv/bin"),
                              kiln::environment("PATH").value_or("")},
                             ":");
  if (shell("python3 -c 'import numpy'").status != 0) GTEST_SKIP() << "no NumPy";

  std::string script;
  std::vector<std::string> shown;
  for (const auto& [language, lines] :
       blocks_of(read_file(install_prefix() / "lib/kiln/test-docs/tutorial.md"))) {
    if (language == "text") {
      shown.insert(shown.end(), lines.begin(), lines.end());
    } else if (language == "sh") {
      script += join(lines, "\n") + "\n";
    } else {
      script += fmt::format("cat >{} <<'END'\n{}\nEND\n", lines.at(0).substr(lines[0].find(' ')),
                            join(lines, "\n"));
    }
  }
  const Outcome outcome = shell(script);
  ASSERT_THAT(outcome, exits(0));
  EXPECT_FALSE(shown.empty());
  std::erase(shown, "  ...");
  for (const std::string& line : shown) EXPECT_THAT(outcome.out, testing::HasSubstr(line + "\n"));
  EXPECT_THAT(load_npy(folder / "blurred.npy").shape, testing::ElementsAre(509, 767));
}

}  // namespace
}  // namespace kiln::test::tutorial
