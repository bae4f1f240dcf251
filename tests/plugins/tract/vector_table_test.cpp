#include "common/vector_table.hpp"

#include "support/saved_forms.hpp"

namespace kiln::test::vector_tables {
namespace {

using testing::HasSubstr;
using tract::Vector;
using tract::VectorTable;

std::vector<Vector> points_in(const std::filesystem::path& path) {
  return VectorTable(path, {"x", "y", "z"}, VectorTable::Layout::rows).vectors();
}

TEST(VectorTables, FollowTheirHeaderHoweverTheyWereSaved) {
  const auto check = [](const std::filesystem::path& path) {
    EXPECT_THAT(points_in(path), testing::ElementsAre(Vector{1.5, -2, 3}, Vector{4, 5, 6.25}));
  };
  for_each_saved_form("1.5\t-2\t3\n4\t5\t6.25\n", {.has_header = false}, check);
  for_each_saved_form("z\tweight\tx\ty\n3\t9\t1.5\t-2\n6.25\t9\t4\t5\n", {}, check);
  const TempFolder folder;
  check(folder.write("pandas.csv", ",x,y,z\n0,1.5,-2,3\n1,4,5,6.25\n"));
  check(folder.write("numpy.txt", "# y x z\n-2 1.5 3\n5 4 6.25\n"));
}

TEST(VectorTables, RefuseColumnsThatNothingExplains) {
  const TempFolder folder;
  EXPECT_THAT(error_of([&] { points_in(folder.write("seeds.txt", "0 1 2 3\n1 4 5 6\n2 7 8 9\n")); }),
              HasSubstr("seeds.txt has 3 rows of 4 numbers"));
}

}  // namespace
}  // namespace kiln::test::vector_tables
