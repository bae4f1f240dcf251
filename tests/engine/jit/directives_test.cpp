#include "jit/directives.hpp"

#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// As "line:name rest", with a question mark after those that are conditional.
std::vector<std::string> includes_of(std::string_view source) {
  std::vector<std::string> found;
  for (const Directive& directive : scan_directives(source)) {
    if (directive.name != "include") continue;
    found.push_back(fmt::format("{}:{}{}", directive.line, directive.rest, directive.conditional ? "?" : ""));
  }
  return found;
}

TEST(Directives, AreFoundThroughBlanksCommentsAndContinuations) {
  EXPECT_THAT(includes_of("  #  include<a>\r\n"
                          "/* x */ # /* y */ include \"b//c\" // z\n"
                          "#inc\\\nlude \\\r\n <d> /* one\n two */\n"
                          "#include <e>"),
              ElementsAre("1:<a>", "2:\"b//c\"", "3:<d>", "7:<e>"));
}

TEST(Directives, AreNotFoundInCommentsStringsOrMacros) {
  EXPECT_THAT(includes_of("// #include <a>\n"
                          "/*\n#include <b>\n*/\n"
                          "// continued \\\n#include <c>\n"
                          "auto text = R\"x(\n)\"\n#include <d>\n)x\";\n"
                          "#define NAME \\\n#include <e>\n"),
              IsEmpty());
}

TEST(Directives, AreNotHiddenByWhatOnlyLooksLikeAComment) {
  EXPECT_THAT(includes_of("auto a = \"\\\"/*\";\n#include <a>\n"
                          "char b = '\"'; int c = 1'000; auto d = \"'/*\";\n#include <b>\n"
                          "// /*\n#include <c>\n"
                          "it's prose\n#include <d>\n"),
              ElementsAre("2:<a>", "4:<b>", "6:<c>", "8:<d>"));
}

TEST(Directives, AnIncludeGuardIsNoCondition) {
  EXPECT_THAT(
      includes_of("#ifndef G\n#define G\n#include <a>\n#if X\n#include <b>\n#else\n#include <c>\n#endif\n"
                  "#include <d>\n#endif\n#ifdef Y\n#include <e>\n#endif\n"),
      ElementsAre("3:<a>", "5:<b>?", "7:<c>?", "9:<d>", "12:<e>?"));
  EXPECT_THAT(includes_of("#ifndef N\n#define N 4\n#include <a>\n#endif\n"), ElementsAre("3:<a>?"));
}

TEST(Directives, EveryTruncationOfASourceIsScannedWithinItsBounds) {
  const std::string source =
      "#if A /* c */\\\r\n\n#include \"a\\\" // b\nR\"x(y)x\" 'q' 1'0 \"s\\\n\"\n#endif\n";
  for (std::size_t size = 0; size <= source.size(); ++size) {
    for (const Directive& directive : scan_directives(source.substr(0, size))) {
      EXPECT_EQ(source[directive.begin], '#');
      EXPECT_TRUE(directive.end == size || (directive.end < size && source[directive.end] == '\n')) << size;
    }
  }
}

}  // namespace
}  // namespace kiln::test
