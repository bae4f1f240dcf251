#include "formats/text_lines.hpp"

#include "formats/files/capped.hpp"
#include "formats/number_table.hpp"
#include "formats/text_table.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test::text_lines {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> lines_of(const std::filesystem::path& path) {
  formats::TextLines file(path);
  std::vector<std::string> lines;
  for (std::string line; file.next(line);) lines.push_back(line);
  EXPECT_EQ(file.number(), lines.size());
  return lines;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (; times > 0; --times) result += text;
  return result;
}

/// A small gzip file that holds `unit` over and over.
std::string inflating_to(std::size_t megabytes, std::string_view unit) {
  return repeated(formats::gzip_member(repeated(unit, (1 << 20) / unit.size())), megabytes);
}

TEST(TextLines, KeepsLineEndsAndCharactersWholeAcrossItsPieces) {
  const TempFolder folder;
  for (std::size_t width = 65530; width < 65538; ++width) {
    const std::string wide(width, 'x');
    EXPECT_TRUE(lines_of(folder.write("a", wide + "\r\n\r\u2212\ufeff1\r\n\nb")) ==
                (std::vector<std::string>{wide, "", "-1", "", "b"}));
    const std::string half(width / 2, 'x');
    for (const bool is_big : {false, true}) {
      const std::string pair =
          is_big ? std::string("\xd8\x3d\xde\x00", 4) : std::string("\x3d\xd8\x00\xde", 4);
      EXPECT_TRUE(lines_of(folder.write("a", saved::utf16(half + "\r\nb", is_big))) ==
                  (std::vector<std::string>{half, "b"}));
      EXPECT_TRUE(lines_of(folder.write("a", saved::utf16(half, is_big) + pair)) ==
                  std::vector{half + "\U0001f600"});
    }
  }
  EXPECT_THAT(lines_of(folder.write("a", "")), ElementsAre());
  EXPECT_THAT(error_of([&] { lines_of(folder.write("a.txt", repeated("x\n", 50'000) + '\0')); }),
              HasSubstr("a.txt is not a text file"));
}

TEST(TextLines, TellsWhetherTheLastLineWasEnded) {
  const TempFolder folder;
  formats::TextLines file(folder.write("a", "one\rtwo"));
  std::string line;
  EXPECT_TRUE(file.next(line) && file.has_line_end());
  EXPECT_TRUE(file.next(line) && !file.has_line_end());
}

TEST(TextLines, HoldsOnlyTheCurrentLine) {
  const TempFolder folder;
  // Each line has the genotypes of a million samples.
  formats::TextLines file(
      folder.write("a.gz", repeated(inflating_to(4, "0|1\t") + formats::gzip_member("\n"), 25)));
  const Capped capped(32, 5);
  for (std::string line; file.next(line);) EXPECT_EQ(line.size(), 4 << 20);
  EXPECT_EQ(file.number(), 25);
}

TEST(TextLimits, RefuseAnEndlessLine) {
  const TempFolder folder;
  const auto path = folder.write("line.gz", formats::gzip_member("first\n") + inflating_to(1000, "x"));
  const Capped capped(800, 10);
  EXPECT_THAT(error_of([&] { lines_of(path); }),
              AllOf(HasSubstr("line.gz:2"), HasSubstr("limit of 256.0 MiB")));
}

TEST(TextLimits, RefuseAHugeTableBeforeHoldingIt) {
  const TempFolder folder;
  const auto tall = folder.write("tall.gz", inflating_to(200, "0\n"));
  const auto large = folder.write("large.gz", inflating_to(2049, "0"));
  const Capped capped(16, 30);
  EXPECT_THAT(error_of([&] { formats::read_number_list(tall); }),
              HasSubstr("tall.gz has more lines than the limit"));
  EXPECT_THAT(error_of([&] { formats::TextTable{large}; }),
              HasSubstr("large.gz holds more text than the limit"));
}

TEST(TextLimits, RefuseARowOfTooManyCells) {
  const TempFolder folder;
  const auto path = folder.write("wide.gz", inflating_to(20, "0,"));
  const Capped capped(100, 10);
  EXPECT_THAT(error_of([&] { formats::TextTable{path}; }), HasSubstr("wide.gz:1: this row has more cells"));
}

TEST(TextLimits, LetAWideTableTakeLittleMoreThanItsText) {
  const TempFolder folder;
  const auto path =
      folder.write("t.tsv", "id" + repeated("\tm", 10'000) + repeated("\na" + repeated("\t1", 10'000), 100));
  const Capped capped(12, 10);
  const formats::TextTable table(path, {"id"});
  EXPECT_EQ(table.number(table.row(99), 10'000), 1);
}

}  // namespace
}  // namespace kiln::test::text_lines
