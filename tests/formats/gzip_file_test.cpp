#include "formats/gzip_file.hpp"

#include <zlib.h>

#include "formats/files/arrays.hpp"

namespace kiln::test::gzip_files {
namespace {

using formats::GzipReader;
using formats::GzipWriter;
using testing::AllOf;
using testing::HasSubstr;

std::string bytes_of(const std::filesystem::path& path) {
  const formats::BinaryFile file(path);
  return file.read(0, file.size());
}

std::string content_of(const std::filesystem::path& path) {
  GzipReader file(path);
  std::string content;
  for (std::string piece(70001, '\0'); !piece.empty(); content += piece) {
    piece.resize(file.read(piece.data(), piece.size()));
  }
  return content;
}

class Gzip : public testing::Test {
 protected:
  /// By zlib's own file functions.
  std::string member(std::string_view content) {
    gzFile file = gzopen((folder / "member").c_str(), "wb");
    gzwrite(file, content.data(), content.size());
    gzclose(file);
    return bytes_of(folder / "member");
  }

  std::string written(std::string_view content, GzipWriter::Framing framing, std::size_t piece) {
    std::filesystem::remove(path);
    GzipWriter file({path, path}, framing);
    for (std::size_t at = 0; at < content.size(); at += piece) file.write(content.substr(at, piece));
    file.close();
    return bytes_of(path);
  }

  TempFolder folder;
  std::filesystem::path path = folder / "out.gz";
  std::string noise = random_array(DType::uint8, {400'000}).bytes;
};

TEST_F(Gzip, IsToldFromPlainFilesByItsContent) {
  EXPECT_TRUE(content_of(folder.write("a.txt", member(noise))) == noise);
  EXPECT_EQ(content_of(folder.write("b.gz", "plain")), "plain");
  EXPECT_EQ(content_of(folder.write("c.gz", "")), "");
  EXPECT_EQ(
      content_of(folder.write("d.gz", member("one") + member("") + member("two") + std::string(9, '\0'))),
      "onetwo");
}

TEST_F(Gzip, WritesWhatZlibReads) {
  for (const auto framing : {GzipWriter::Framing::single, GzipWriter::Framing::bgzf}) {
    // The last is more than is compressed at once.
    for (const std::string& content : {std::string(), noise, std::string(17 << 20, 'a') + noise}) {
      EXPECT_TRUE(written(content, framing, 100'003) == written(content, framing, content.size()));
      std::string inflated(content.size() + 1, '\0');
      gzFile file = gzopen(path.c_str(), "rb");
      inflated.resize(std::max(gzread(file, inflated.data(), inflated.size()), 0));
      EXPECT_EQ(gzclose(file), Z_OK);
      EXPECT_TRUE(inflated == content);
    }
  }
}

TEST_F(Gzip, ChainsBgzfMembersByTheirSizes) {
  const std::string bytes = written(noise, GzipWriter::Framing::bgzf, 999);
  EXPECT_TRUE(content_of(path) == noise);
  std::size_t at = 0;
  while (at + 28 < bytes.size()) {
    ASSERT_EQ(bytes.substr(at + 12, 2), "BC");
    at += 1 + static_cast<std::uint8_t>(bytes[at + 16]) + 256 * static_cast<std::uint8_t>(bytes[at + 17]);
  }
  EXPECT_EQ(at + 28, bytes.size());
  EXPECT_THAT(error_of([&] { content_of(folder.write("cut.gz", bytes.substr(0, at))); }),
              HasSubstr("truncated"));
}

TEST_F(Gzip, RefusesTruncationAndDamage) {
  std::string bytes = member(noise);
  for (const std::size_t size : {std::size_t{2}, std::size_t{11}, bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_THAT(error_of([&] { content_of(folder.write("cut.gz", bytes.substr(0, size))); }),
                AllOf(HasSubstr("cut.gz"), HasSubstr("truncated")));
  }
  EXPECT_THAT(error_of([&] { content_of(folder.write("more.gz", bytes + "junk")); }), HasSubstr("damaged"));
  bytes[1000] ^= 1;
  EXPECT_THAT(error_of([&] { content_of(folder.write("bad.gz", bytes)); }), HasSubstr("damaged"));
}

}  // namespace
}  // namespace kiln::test::gzip_files
