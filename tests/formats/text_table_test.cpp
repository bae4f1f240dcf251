#include "formats/text_table.hpp"

#include <cmath>

#include "formats/table_writer.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test::text_tables {
namespace {

using formats::TextTable;
using testing::ElementsAre;
using testing::HasSubstr;

std::string summary_of(const std::filesystem::path& path,
                       const std::vector<std::string>& likely = {"id", "y"}) {
  const TextTable table(path, likely);
  std::string summary;
  for (std::int64_t i = 0; i < table.size(); ++i) {
    const formats::TextRow row = table.row(i);
    summary += fmt::format("{}={} ", row.cells[table.column("id")], table.number(row, table.column("y")));
  }
  return summary;
}

TEST(TextTable, ReadsEveryFormAlike) {
  const TempFolder folder;
  for (const char* text : {
           "id\ty\na\t1.5\nb\t-2\n",
           "\ufeffID,Y\r\na,1.5\r\nb,\u22122",
           "id;y\ra;1,5\rb;-2\r",
           "sep=;\nid;y;;\n;;;\na;1.5;;\n\nb;-2;;\n;;;\n",
           "  id   y \n a \t1.5\nb -2  \n\n",
           "\"id\",\"y\"\n\"a\" , \" 1.5\"\n\"b\",-2\n\"\",\"\"\n",
           "Wheat trial, 2020; field 3\n\nid\ty\na\t1.5\nb\t-2\n",
           "Wheat trial, spring\nid,y\na,1.5\nb,-2\n",
           "The y of each id\nid y\na 1.5\nb -2\n",
           "Trial,,\nExported today,,\n,,\ny,note,id\n1.5,\"two\nlines, \"\"quoted\"\"\",a\n-2,,b\n",
           "# made by a script\n#id\ty\na\t1.5\n# a remark\nb\t-2\n",
           "# say, \"what\nid,y\na,1.5\n# c,7\nb,-2\n#end\n",
           "Exported by,Ann\nRows,2\nSite,North,3\nid,y\na,1.5\nb,-2\n",
           "Trial\nNorth\nMay\n2020\nid y\na 1.5\n# remark\nb -2\n",
           "id;y;version\na;1,5;1.2.3\nb;-2,000;3.1.0\n",
           "# id y\na 1.5\nb -2\n",
           "\"id\" \"y\"\n\"1\" \"a\" 1.5\n\"2\" \"b\" -2\n",
           "\"\",\"id\",\"y\"\n\"1\",\"a\",1.5\n\"2\",\"b\",-2\n",
           "id\ty\tnote\t\na\t1.5\nb\t-2\t\t\t\n",
       }) {
    EXPECT_EQ(summary_of(folder.write("t.txt", text)), "a=1.5 b=-2 ") << text;
  }
  EXPECT_EQ(summary_of(folder.write("t.txt", "Trial\nid,y\na,1.5\nb,-2\n"), {}), "a=1.5 b=-2 ");
  EXPECT_EQ(summary_of(folder.write("t.txt", "id,y\n")), "");

  for_each_saved_form("id\tnote\ty\na\t\t1.5\nb\tx, y; z\t-2\n", {},
                      [](const std::filesystem::path& path) { EXPECT_EQ(summary_of(path), "a=1.5 b=-2 "); });
}

TEST(TextTable, RefusalsNameTheLineAndTheCause) {
  const TempFolder folder;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"\n \n", "t.txt is empty"},
           {"id,z\na,1\n", "t.txt:1: the header has no column 'y'"},
           {"id,y,y\na,1,2\n", "t.txt:1: 2 columns are called 'y'"},
           {"id,y\na,1\n\nb,1,5\nc,2\n", "t.txt:4: this row has 3 cells, and the header on line 1 has 2"},
           {"id,y\na,1,5\nb,2,5\n", "t.txt:2: this row has 3 cells"},
           {"id\ty\na\t1,234\n",
            "t.txt:2: in the column 'y', '1,234' is not a finite number; write a decimal"},
           {"id y\na 1,5\nb 2,5\n",
            "t.txt:2: in the column 'y', '1,5' is not a finite number; write a decimal"},
           {"id,y,z\na,1,5,0,5\nb,2,5,0,5\n",
            "t.txt:2: this row has 5 cells, and the header on line 1 has 3; write a decimal"},
           {"id;y\na;1,5\nb;1.200\n",
            "t.txt:3: the column 'y' has '1.200', in a file with both points and commas"},
           {"id\ty\tz\na\t1\t2\nb\t1",
            "t.txt:3: this row has 2 cells, and the header on line 1 has 3; is the file truncated?"},
           {"id,z,y\na,1\nb,1,2\n", "t.txt:2: this row has 2 cells"},
           {"id,y\na,1\n#b,2\n", "t.txt:3: this row may be data or a comment"},
           {"id,y\na,1\nTotal,1\n", "t.txt:3: 'Total' looks like a row of sums"},
           {"id,y\n\"a,1\n\"b,2\n", "t.txt:2: a quote is never closed"},
           {"id,y\n\"a\nb\",1\nc,NA\n", "t.txt:4: the column 'y' has no value"},
           {"id,y\na,1\n\"b,2\n", "t.txt:3: a quote is never closed"},
       }) {
    const auto path = folder.write("t.txt", text);
    EXPECT_THAT(error_of([&] { summary_of(path); }), HasSubstr(message));
  }
}

TEST(TextTable, TellsMissingAndWholeValues) {
  const TempFolder folder;
  const TextTable table(folder.write("t.csv", "a,A,b,c,d\n9007199254740993,1e3,2.5,n/a,\n"));
  const formats::TextRow row = table.row(0);
  EXPECT_EQ(table.integer(row, table.column("a")), 9007199254740993);
  EXPECT_EQ(table.integer(row, table.column("A")), 1000);
  EXPECT_THAT(error_of([&] { std::ignore = table.integer(row, 2); }), HasSubstr("not a whole number"));
  EXPECT_FALSE(table.optional_number(row, 3) || table.optional_number(row, 4) || table.find_column("e"));
}

TEST(TableWriter, WritesNoFormulaAndIsReadBack) {
  const TempFolder folder;
  const std::vector<std::string> names = {"=1+1", "@x", "-a", "-1", "'=b", "'c", "a;=b", "say \"d\"\t"};
  for (const char* name : {"t.tsv", "t.CSV"}) {
    formats::TableWriter writer({folder / name, name}, {"+id", "y"});
    for (const std::string& id : names) writer.write({id, 0.1F});
    writer.close();
    const TextTable table(folder / name);
    EXPECT_THAT(table.columns(), ElementsAre("+id", "y"));
    for (std::int64_t i = 0; i < 7; ++i) EXPECT_THAT(table.row(i).cells, ElementsAre(names[i], "0.1"));
  }
  EXPECT_EQ(formats::read_text(folder / "t.CSV"),
            "'+id,y\n'=1+1,0.1\n'@x,0.1\n'-a,0.1\n-1,0.1\n''=b,0.1\n'c,0.1\n\"a;=b\",0.1\n\"say "
            "\"\"d\"\"\t\",0.1\n");
  EXPECT_EQ(formats::Cell(std::nan("")).text() + formats::Cell(-HUGE_VAL).text() + formats::Cell(-7).text(),
            "NaN-Inf-7");
}

TEST(TableWriter, CompressesUnderAGzipName) {
  const TempFolder folder;
  formats::TableWriter writer({folder / "t", "t.csv.GZ"}, {"id", "y"});
  State saved;
  writer.save(saved);
  writer.write({"#1", 2});
  writer.close();
  EXPECT_TRUE(formats::is_gzip(formats::BinaryFile(folder / "t")));
  EXPECT_EQ(formats::read_text(folder / "t"), "id,y\n\"#1\",2\n");
  EXPECT_EQ(summary_of(folder / "t"), "#1=2 ");
}

TEST(TableWriter, GoesOnFromASaveWhateverFollowedIt) {
  const TempFolder folder;
  const formats::Destination destination{folder / "t.tsv", "t.tsv"};
  formats::TableWriter first(destination, {"x"});
  first.write({1});
  State saved;
  first.save(saved);
  EXPECT_EQ(formats::read_text(destination.staged), "x\n1\n");
  first.write({"a row that the save does not know of"});
  first.close();

  formats::TableWriter second(destination, {"x"});
  second.restore(saved);
  second.write({2});
  second.close();
  EXPECT_EQ(formats::read_text(destination.staged), "x\n1\n2\n");

  folder.write("t.tsv", "x\n");
  EXPECT_THAT(error_of([&] { formats::TableWriter(destination, {"x"}).restore(saved); }),
              HasSubstr("t.tsv: only 2 of the 4 bytes"));
}

}  // namespace
}  // namespace kiln::test::text_tables
