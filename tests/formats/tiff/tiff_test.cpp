#include <tiffio.h>

#include <fstream>
#include <numeric>

#include "formats/files/arrays.hpp"
#include "formats/files/capped.hpp"

namespace kiln::test {
namespace {

using formats::open_array;
using formats::StreamAxis;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

struct Encoding {
  const char* mode = "w";
  int compression = COMPRESSION_NONE;
  int strip_rows = 1000;
  int tile_side = 0;
  std::string description = {};
};

void write_tiles(TIFF* tiff, const HostArray& page, std::int64_t side) {
  for (std::int64_t row = 0; row < page.shape[0]; row += side) {
    for (std::int64_t column = 0; column < page.shape[1]; column += side) {
      std::string tile;
      for (std::int64_t line = 0; line < side && row + line < page.shape[0]; ++line) {
        tile += box_of(page, {row + line, column}, {1, std::min(side, page.shape[1] - column)}).bytes;
        tile.resize(2 * side * (line + 1));
      }
      tile.resize(2 * side * side);
      TIFFWriteTile(tiff, tile.data(), column, row, 0, 0);
    }
  }
}

/// Pages of uint16, written apart from the product's writer.
void save_tiff(const std::filesystem::path& path, const std::vector<HostArray>& pages,
               const Encoding& encoding = {}) {
  TIFF* tiff = TIFFOpen(path.c_str(), encoding.mode);
  for (HostArray page : pages) {
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<int>(page.shape[0]));
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<int>(page.shape[1]));
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, encoding.compression);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, encoding.description.c_str());
    if (encoding.tile_side > 0) {
      TIFFSetField(tiff, TIFFTAG_TILELENGTH, encoding.tile_side);
      TIFFSetField(tiff, TIFFTAG_TILEWIDTH, encoding.tile_side);
      write_tiles(tiff, page, encoding.tile_side);
    } else {
      TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, encoding.strip_rows);
      for (int row = 0; row < page.shape[0]; ++row)
        TIFFWriteScanline(tiff, &page.bytes[2 * page.shape[1] * row], row);
    }
    TIFFWriteDirectory(tiff);
  }
  TIFFClose(tiff);
}

class Tiff : public testing::Test {
 protected:
  static HostArray page(int index) { return counting_array({37, 21}, index * 37 * 21); }

  TempFolder folder;
  std::filesystem::path path = folder / "a.tif";
  HostArray volume = counting_array({4, 37, 21});
  std::vector<HostArray> pages = {page(0), page(1), page(2), page(3)};
};

TEST_F(Tiff, ReadsEveryEncodingAndOffersOnlyCheapAxes) {
  const std::vector<std::pair<Encoding, std::vector<StreamAxis>>> cases = {
      {{}, {{0, 1}, {1, 1}}},
      {{.mode = "wb", .strip_rows = 5}, {{0, 1}, {1, 1}}},
      {{.mode = "w8", .compression = COMPRESSION_LZW}, {{0, 1}}},
      {{.mode = "wb", .compression = COMPRESSION_PACKBITS, .strip_rows = 8}, {{0, 1}, {1, 8}}},
      {{.compression = COMPRESSION_LZW, .tile_side = 16}, {{0, 1}, {1, 16}}},
  };
  for (const auto& [encoding, axes] : cases) {
    save_tiff(path, pages, encoding);
    expect_holds(*open_array(path), volume);
    EXPECT_EQ(open_array(path)->stream_axes(), axes);
    save_tiff(path, {page(1)}, encoding);
    expect_holds(*open_array(path), page(1));
  }
}

TEST_F(Tiff, ReadsImageJHyperstacks) {
  save_tiff(path, pages, {.description = "ImageJ=1.54f\nimages=4\nchannels=2\nslices=2\n"});
  expect_holds(*open_array(path), counting_array({2, 2, 37, 21}));

  // Beyond 4 GB, ImageJ writes tags for the first image only.
  save_tiff(path, {counting_array({4L * 37, 21})}, {.description = "ImageJ=1.54f\nimages=4\nslices=4\n"});
  EXPECT_THAT(error_of([&] { open_array(path); }), HasSubstr("a.tif is truncated"));
  TIFF* tiff = TIFFOpen(path.c_str(), "r+");
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 37);
  TIFFRewriteDirectory(tiff);
  TIFFClose(tiff);
  expect_holds(*open_array(path), volume);
}

TEST_F(Tiff, ReadsAFolderInNaturalOrder) {
  const std::vector<std::string> names = {"p_2.tif", "P_03.TIFF", "p_10.tif", "p_100.tif"};
  for (std::size_t i = 0; i < names.size(); ++i) save_tiff(folder / names[i], {pages[i]});
  folder.write("._p_2.tif", "a resource fork");
  folder.write("notes.txt", "");
  expect_holds(*open_array(folder.path()), volume);

  save_tiff(folder / "p_11.tif", {counting_array({37, 20})});
  EXPECT_THAT(error_of([&] { open_array(folder.path()); }),
              AllOf(HasSubstr("p_11.tif holds uint16 (37, 20)"), HasSubstr("p_2.tif")));
}

TEST_F(Tiff, RefusesUnequalPagesAndDamagedFiles) {
  save_tiff(path, {page(0), counting_array({5, 5})});
  EXPECT_THAT(error_of([&] { open_array(path); }), HasSubstr("page 2 of " + path.string()));

  save_tiff(path, pages);
  std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2 + 500);
  testing::internal::CaptureStderr();
  EXPECT_THAT(error_of([&] { open_array(path); }), HasSubstr(path.string()));
  EXPECT_THAT(error_of([&] { open_array(folder.write("b.tif", "plain text")); }), HasSubstr("b.tif as TIFF"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Tiff, RefusesEveryTruncationOfAFileWhoseTagsFollowItsPages) {
  for (const Encoding& encoding : {Encoding{.strip_rows = 2, .description = "ImageJ=1.54f\n"},
                                   {.mode = "wb8", .compression = COMPRESSION_LZW, .tile_side = 16}}) {
    save_tiff(path, {counting_array({5, 3}), counting_array({5, 3})}, encoding);
    for (auto size = std::filesystem::file_size(path); size-- > 0;) {
      std::filesystem::resize_file(path, size);
      EXPECT_THAT(error_of([&] { open_array(path); }), HasSubstr("a.tif")) << size;
    }
  }
}

TEST_F(Tiff, RefusesTagsThatClaimMoreThanTheFileHolds) {
  const Capped capped(100, 10);
  for (const Encoding& encoding : {Encoding{},
                                   {.compression = COMPRESSION_LZW, .strip_rows = 1 << 30},
                                   {.compression = COMPRESSION_PACKBITS, .strip_rows = 1},
                                   {.compression = COMPRESSION_LZW, .tile_side = 16}}) {
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH}) {
      save_tiff(path, {page(0)}, encoding);
      // The tag's number, its type and count, and its value.
      const auto entry = [&](int type, int value) {
        return HostArray::of<int>(DType::int32, {3}, {tag | type << 16, 1, value}).bytes;
      };
      std::string bytes = content_of(path);
      bytes.replace(bytes.find(entry(TIFF_SHORT, tag == TIFFTAG_IMAGEWIDTH ? 21 : 37)), 12,
                    entry(TIFF_LONG, 1 << 29));
      EXPECT_THAT(error_of([&] { open_array(folder.write("b.tif", bytes)); }), HasSubstr("b.tif"));
    }
  }
  save_tiff(path, pages, {.description = R"({"shape": [5, 37, 21]})"});
  EXPECT_THAT(error_of([&] { open_array(path); }), HasSubstr("describes 5 images, but holds 4"));
}

TEST_F(Tiff, WritesImagesVolumesAndFolders) {
  for (const DType dtype :
       {DType::uint8, DType::int16, DType::uint32, DType::float16, DType::float32, DType::float64}) {
    for (const Shape& shape : {Shape{8, 5}, Shape{1, 8, 5}, Shape{7, 8, 5}}) {
      const TempFolder outputs;
      const HostArray array = random_array(dtype, shape);
      write_array(outputs / "a.tiff", array);
      expect_holds(*open_array(outputs / "a.tiff"), array);
    }
  }
  write_array(folder / "stack", volume);
  expect_holds(*open_array(folder / "stack"), volume);
  EXPECT_THAT(
      open_array(folder / "stack")->files(),
      testing::AllOf(testing::SizeIs(volume.shape[0]), testing::Contains(folder / "stack/slice_00003.tif")));
  expect_holds(*open_array(folder / "stack/slice_00003.tif"), page(3));
}

TEST_F(Tiff, TurnsToBigTiffOnlyWhenItMust) {
  const auto version = [&](std::int64_t slices) {
    std::filesystem::remove(path);
    const ArraySpec spec = ArraySpec::of(DType::float32, {slices, 1024, 1024});
    const auto writer = formats::plan_array_output(path, spec).create(path);
    float last = 7;
    writer->write({&last, DType::float32, {1, 1, 1}, {slices - 1, 1023, 1023}});
    EXPECT_THAT(read_box(*open_array(path), {slices - 1, 1023, 1022}, {1, 1, 2}).values(), ElementsAre(0, 7));
    std::string start(4, '\0');
    std::ifstream(path).read(start.data(), 4);
    return start[2] + start[3];
  };
  EXPECT_EQ(version(1023), 42);
  EXPECT_EQ(version(1024), 43);
}

TEST_F(Tiff, ReplacesOnlyAFolderOfItsOwnSlices) {
  const auto plan = [&](const std::string& name) {
    return formats::plan_array_output(folder / name, ArraySpec::of(volume.dtype, volume.shape));
  };
  write_array(folder / "stack", volume);
  EXPECT_THAT(plan("stack/").stream_axes, ElementsAre(0));
  const auto under_way = plan("stack").create(folder / "staged");
  folder.write("stack/slice_notes.tif", "");
  EXPECT_THAT(error_of([&] { under_way->close(); }, Status::failure),
              HasSubstr("it now holds slice_notes.tif"));
  EXPECT_THAT(error_of([&] { plan("stack"); }), HasSubstr("it holds slice_notes.tif"));
  folder.write("thesis", "");
  EXPECT_THAT(error_of([&] { plan("thesis/"); }), HasSubstr("a file has that name"));
}

TEST_F(Tiff, RefusesUnsuitableArraysAndReportsAFullDisk) {
  EXPECT_THAT(error_of([&] { write_array(path, counting_array({5})); }), HasSubstr("2 or 3 axes"));
  EXPECT_THAT(error_of([&] {
                write_array(path, random_array(DType::complex64, {2, 2}));
              }),
              HasSubstr("real"));
  EXPECT_THAT(full_disk_error("result.tif", volume, 3000),
              HasSubstr("cannot write result.tif: File too large"));
  EXPECT_THAT(full_disk_error("result", volume, 1000), HasSubstr("cannot write result/slice_0000"));
}

TEST_F(Tiff, ReadsAMeasuredBigEndianSinogram) {
  const auto file = test_data("tomo/sinogram_360_neutron_image.tif");
  if (!file) GTEST_SKIP() << "no test data";
  const auto reader = open_array(*file);
  EXPECT_EQ(reader->spec().to_string(), "uint16 (459, 503)");
  const std::vector<double> open_beam = read_box(*reader, {0, 0}, {459, 30}).values();
  EXPECT_NEAR(std::accumulate(open_beam.begin(), open_beam.end(), 0.0) / open_beam.size(), 46904.149, 1e-3);
}

}  // namespace
}  // namespace kiln::test
