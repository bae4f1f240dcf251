#include "readers.hpp"

namespace kiln::test::tiff_scans {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class TiffScan : public ReaderTest {
 protected:
  void SetUp() override {
    if (!has_tiff()) GTEST_SKIP() << "built without libtiff";
  }

  /// Each page of 4 x 3 pixels counts up from 12 times its number.
  void write(const std::string& name, int number, std::int64_t pages = 1) const {
    create_directories((folder / name).parent_path());
    write_array(folder / name, counting_array(pages == 1 ? Shape{4, 3} : Shape{pages, 4, 3}, 12 * number));
  }
  void read(const std::string& params) {
    run_reader("tomo.read", params + ", angle_range: [0, 180]", {"projections", "flats", "darks"});
  }
  std::string refusal(const std::string& params) {
    return error_of([&] { read(params); });
  }
  void expect_pages(const std::string& port, int first, std::int64_t count) {
    EXPECT_EQ(ports[port].array.shape, (Shape{count, 4, 3})) << port;
    EXPECT_EQ(ports[port].array.values(), counting_array({count, 4, 3}, 12 * first).values()) << port;
  }
  void expect_the_scan() {
    expect_pages("projections", 0, 3);
    expect_pages("flats", 3, 2);
    expect_pages("darks", 5, 1);
  }
  /// The files of 3 projections, 2 flats and a dark.
  void write_scan(const std::vector<std::string>& names) const {
    for (int i = 0; i < std::ssize(names); ++i) write(names[i], i);
  }
};

TEST_F(TiffScan, TellsThePartsByTheirNamesAndSortsThemNaturally) {
  write_scan(
      {"a/tomo_9.tif", "a/tomo_10.tif", "a/tomo_100.tif", "a/flat_1.tif", "a/flat_2.tif", "a/Dark.TIFF"});
  write("a/slices/slice_0.tif", 9);
  folder.write("a/._tomo_9.tif", "not an image");
  write_scan(
      {"b/raw/x1.tif", "b/raw/x2.tif", "b/raw/x3.tif", "b/flats/x1.tif", "b/flats/x2.tif", "b/darks/x1.tif"});
  write_scan({"c/dark_ale_proj1.tif", "c/dark_ale_proj2.tif", "c/dark_ale_proj3.tif", "c/dark_ale_ref1.tif",
              "c/dark_ale_ref2.tif", "c/dark_ale_dark1.tif"});
  for (const char* name : {"a", "b/", "c", "a/tomo_*.tif", "a/tomo_*"}) {
    read(fmt::format("path: {}", name));
    expect_the_scan();
    expect_degrees("projections", {0, 90, 180});
    EXPECT_THAT(report.warnings, IsEmpty());
  }
}

TEST_F(TiffScan, PatternsFoldersAndFilesNameTheParts) {
  write_scan({"a/s1.tif", "a/s2.tif", "a/s3.tif", "a/beam1.tif", "a/beam2.tif", "night/0.tif"});
  EXPECT_THAT(refusal("path: a"),
              AllOf(HasSubstr("2 series"), HasSubstr("beam*.tif"), HasSubstr("`data_path`")));
  for (const char* params : {"flats_path: 'beam?.tif', darks_path: ../night",
                             "data_path: 's*', flats_path: 'beam*', darks_path: ../night/0.tif"}) {
    read(fmt::format("path: a, {}", params));
    expect_the_scan();
  }
  EXPECT_THAT(refusal("path: a, data_path: 'tomo*'"), HasSubstr("no TIFF file matches"));
  EXPECT_THAT(refusal("path: a/tomo*.tif"), HasSubstr("no TIFF file matches"));
  EXPECT_THAT(refusal("path: a, data_path: '*', flats_path: 'beam*'"),
              HasSubstr("beam1.tif is named as two parts"));
}

TEST_F(TiffScan, WarnsOfAMissingFileAmongEvenAngles) {
  write_scan({"a/t_08.tif", "a/t_09.tif", "a/t_11.tif", "a/t_12.tif", "a/flat.tif", "a/dark.tif"});
  read("path: a");
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("t_11.tif follows t_09.tif")));
  run_reader("tomo.read", "path: a, angles: [0, 40, 120, 160]", {"projections"});
  EXPECT_THAT(report.warnings, IsEmpty());
  write("a/t_10.tif", 0);
  read("path: a");
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST_F(TiffScan, ReadsFilesOfManyPages) {
  write("sample.tif", 0, 3);
  write("flats.tif", 3, 2);
  write("off.tif", 5);
  write("other/flat_1.tif", 9);
  read("path: sample.tif, darks_path: off.tif");
  expect_the_scan();
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("flats.tif as the flats")));
}

TEST_F(TiffScan, RefusesATruncatedFileInAnyPart) {
  const std::vector<std::string> names = {"a/tomo_1.tif", "a/tomo_2.tif", "a/tomo_3.tif",
                                          "a/flat_1.tif", "a/flat_2.tif", "a/dark_1.tif"};
  write_scan(names);
  for (const int number : {1, 4, 5}) {
    const auto file = folder / names[number];
    for (std::int64_t bytes = static_cast<std::int64_t>(file_size(file)) - 1; bytes >= 0; bytes -= 71) {
      resize_file(file, bytes);
      EXPECT_THAT(refusal("path: a"), HasSubstr(names[number])) << bytes;
    }
    remove(file);
    write(names[number], number);
  }
  read("path: a");
  expect_the_scan();
}

TEST_F(TiffScan, RefusesSizesAndCountsThatDoNotFit) {
  write_scan({"a/tomo_1.tif", "a/tomo_2.tif", "a/tomo_3.tif"});
  read("path: a");
  EXPECT_THAT(report.warnings, Contains(HasSubstr("no flats")));

  const auto with_angles = [&](const std::string& params) {
    run_reader("tomo.read", "path: a" + params, {"projections"});
  };
  EXPECT_THAT(error_of([&] { with_angles(""); }), HasSubstr("`angle_range` for the 3 projections"));
  folder.write("angles.txt", "0\n60\n120\n");
  with_angles(", angles: angles.txt");
  expect_degrees("projections", {0, 60, 120});
  EXPECT_THAT(error_of([&] { with_angles(", angles: [0, 90]"); }),
              AllOf(HasSubstr("2 angles"), HasSubstr("tomo_*.tif has 3")));

  write_array(folder / "a/flat_1.tif", counting_array({3, 4}));
  EXPECT_THAT(refusal("path: a"), HasSubstr("flat_1.tif has frames of 3 x 4 pixels"));
  write_array(folder / "a/tomo_4.tif", counting_array({4, 4}));
  EXPECT_THAT(refusal("path: a"), HasSubstr("tomo_4.tif holds uint16"));
  create_directory(folder / "empty");
  EXPECT_THAT(refusal("path: empty"), HasSubstr("holds no TIFF files of projections"));
}

}  // namespace
}  // namespace kiln::test::tiff_scans
