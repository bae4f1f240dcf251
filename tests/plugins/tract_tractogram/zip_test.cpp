#include "files/zip.hpp"

#include "support/fixtures.hpp"

namespace kiln::test {
namespace {

TEST(Zip, HoldsSizesAndOffsetsBeyond32Bits) {
  namespace zip = tract::zip;
  const TempFolder folder;
  const auto path = folder / "large.zip";
  const zip::Stored large{"large", (std::int64_t{5} << 30) + 1};
  const std::string large_header = zip::local_header(large);
  const zip::Stored small{"small", 2, 0, std::ssize(large_header) + large.size};
  std::string tail = zip::local_header(small) + "ab";
  tail += zip::directory({large, small}, small.header_offset + std::ssize(tail));
  const formats::BinaryFile file(formats::Destination{path, path});
  file.write(0, large_header.data(), large_header.size());
  file.write(small.header_offset, tail.data(), tail.size());

  // Both 32-bit sizes point to an extra field: its number, 1, its length, 16, and the size twice.
  using namespace std::string_literals;
  EXPECT_EQ(large_header.substr(18),
            "\xff\xff\xff\xff\xff\xff\xff\xff\5\0\x14\0large\1\0\x10\0\1\0\0\x40\1\0\0\0\1\0\0\x40\1\0\0\0"s);
  auto members = zip::read_members(path);
  EXPECT_EQ(members["large"].size, large.size);
  EXPECT_EQ(members["large"].offset, large_header.size());
  EXPECT_EQ(members["small"].file->read(members["small"].offset, members["small"].size), "ab");
}

}  // namespace
}  // namespace kiln::test
