#include "formats/files/arrays.hpp"

namespace kiln::test {
namespace {

TEST(Tiff, SaysThatItsLibraryIsAbsent) {
  const TempFolder folder;
  const auto says_why = testing::HasSubstr("built without libtiff");
  EXPECT_THAT(error_of([&] { formats::open_array(folder.write("a.tif", "II*")); }), says_why);
}

}  // namespace
}  // namespace kiln::test
