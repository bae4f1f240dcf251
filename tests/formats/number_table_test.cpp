#include "formats/number_table.hpp"

#include "formats/files/arrays.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test {
namespace {

using saved::utf16;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(NumberTable, ReadsAListHoweverItWasSaved) {
  const TempFolder folder;
  const std::vector<std::string> forms = {
      "-1.5\n0\n20\n",
      "-1.5\r\n0\r\n20",
      "-1.5\r0\r20\r",
      "\ufeff-1.5\n0\n20\n",
      utf16("angle\r\n-1.5\r\n0\r\n20\r\n"),
      byte_swapped(utf16("-1.5 0 20"), 2),
      "-1.5,0,20",
      "-1.5; 0; 20;\n",
      "  -1.5\t0 \t +2E1\n",
      "\u22121.5\u00a00\u00a020",
      "# scan 7\n% more\n-1.5 # first\n\n0\n// last\n20\n\n\n",
      "Scan of 3 May\n\nangle (\xb0)\n-1.5\n0\n20\n",
      "sep=;\n\"angle\";;\n\"-1.5\";;\n;;\n\"0\";;\n\"20\";;\n",
      "-1,5;0;20",
      "3T scan\n2024-05-03 at noon\n-----\n-1.5\n0\n20\n",
      "2 shells, \"b\n-1.5,0,20\n",
      ",angle\n,-1.5\n,0\n,20\n",
  };
  for (const std::string& form : forms) {
    EXPECT_THAT(formats::read_number_list(folder.write("list.txt", form)), ElementsAre(-1.5, 0, 20)) << form;
  }
}

TEST(NumberTable, ReadsRowsAndColumns) {
  const TempFolder folder;
  const formats::NumberTable table =
      formats::read_number_table(folder.write("t.csv", "x,y,z\n1,2,3\n4,5,6\n"));
  EXPECT_EQ(table.rows, 2);
  EXPECT_EQ(table.columns, 3);
  EXPECT_THAT(table.values, ElementsAre(1, 2, 3, 4, 5, 6));
  const auto header_of = [&](const char* text) {
    return formats::read_number_table(folder.write("t", text)).header;
  };
  EXPECT_THAT(header_of("Seeds\n# z y\n\n1 2\n"), ElementsAre("z", "y"));
  EXPECT_THAT(header_of(",\"x\"\n0,2\n"), ElementsAre("", "x"));
  EXPECT_THAT(header_of("Seeds of May\n1 2\n"), ElementsAre());
}

TEST(NumberTable, ReadsEverySavedForm) {
  for (const char* clean : {"-1.5\n0\n2e1\n4\n", "-1.5\t0\t2e1\t4\n", "-1.5\t0\n2e1\t4\n"}) {
    for_each_saved_form(clean, {.has_header = false}, [](const std::filesystem::path& path) {
      EXPECT_THAT(formats::read_number_table(path).values, ElementsAre(-1.5, 0, 20, 4));
    });
  }
}

TEST(NumberTable, PassesOverTitlesThatHoldNumbers) {
  const TempFolder folder;
  for (const std::string text :
       {"Subject 01, 2024-05-01\n1 2 3\n4 5 6\n", "Directions (65, 3)\n1 2 3\n4 5 6\n",
        "180 degree scan\n1\n2\n3\n4\n5\n6\n"}) {
    EXPECT_THAT(formats::read_number_table(folder.write("list.txt", text)).values,
                ElementsAre(1, 2, 3, 4, 5, 6));
  }
}

TEST(NumberTable, RefusesWithTheLineAndTheCause) {
  const TempFolder folder;
  const std::vector<std::array<std::string, 3>> cases = {
      {"0,5\n1,5\n", "list.txt:1", "decimal comma"},
      {"0\n0,5\n1\n", "list.txt:2", "decimal comma"},
      {"0,5;1.500", "list.txt:1", "both points and commas"},
      {"0.5 deg\n1\n2\n", "list.txt:1", "if this line is a title"},
      {"about 1,2,3\n4,5,6\n", "list.txt:1", "'about 1'"},
      {"0 1000 oops 1000\n", "list.txt:1", "'oops'"},
      {"0\t995,5\t1990\n", "list.txt:1", "decimal comma"},
      {"0,5 1,5", "list.txt:1", "decimal comma"},
      {"\"0,5\"\n", "list.txt:1", "decimal comma"},
      {"index angle\n0 0.5\n1 1.5\n", "list.txt:2", "2 rows of 2"},
      {"0.5x\n1\n", "list.txt:1", "'0.5x' is not a finite number"},
      {"angle\nn/a\n1\n", "list.txt:2", "'n/a'"},
      {"\uff15\n1\n", "list.txt:1", "not a finite number"},
      {"NaN\n1\n", "list.txt:1", "'NaN'"},
      {"0\n\n1e999\n", "list.txt:3", "'1e999'"},
      {"0\n#DIV/0!\n1\n", "list.txt:2", "'#DIV/0!'"},
      {"0\n1\ntotal\n", "list.txt:3", "'total'"},
      {"0,,2", "list.txt:1", "missing"},
      {"angles\n", "list.txt", "no line of numbers"},
      {utf16("1 2").substr(2), "list.txt", "not a text file"},
  };
  for (const auto& [content, place, cause] : cases) {
    const auto path = folder.write("list.txt", content);
    EXPECT_THAT(error_of([&] { formats::read_number_list(path); }),
                AllOf(HasSubstr(place), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace kiln::test
