#include <cmath>

#include "readers.hpp"
#include "support/saved_forms.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Sinogram : public ReaderTest {
 protected:
  Sinogram() { save_npy(folder / "in.npy", stack); }
  void read(const std::string& params) { run_reader("tomo.read_sinogram", params, {"sinogram"}); }
  std::string refusal(const std::string& params) {
    return error_of([&] { read(params); });
  }

  HostArray stack = counting_array({4, 5, 7});
};

TEST_F(Sinogram, AnImageBecomesOneRowOfFloats) {
  save_npy(folder / "image.npy", counting_array({4, 7}));
  folder.write("angles.txt", "\ufeffangle\r\n90\r\n0\r\n135\r\n45");
  read("path: image.npy, angles: angles.txt");
  EXPECT_EQ(ports["sinogram"].spec.to_string(), "float32 (angle: 4, row: 1, column: 7)");
  EXPECT_EQ(ports["sinogram"].array.values(), counting_array({4, 7}).values());
  expect_degrees("sinogram", {90, 0, 135, 45});
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST_F(Sinogram, TakesAnglesHoweverTheyAreSaved) {
  const auto read_with = [&](const std::filesystem::path& angles) {
    read(fmt::format("path: in.npy, angles: '{}'", angles.string()));
  };
  for (const std::string clean : {"angle\n-0.5\n45.25\n90\n1.355e2\n", "-0.5\t45.25\t90\t135.5\n"}) {
    for_each_saved_form(clean, {.has_header = clean.starts_with("angle")}, [&](const auto& path) {
      read_with(path);
      expect_degrees("sinogram", {-0.5, 45.25, 90, 135.5});
    });
  }
  EXPECT_THAT(error_of([&] { read_with(folder.write("a.txt", "0,5\n45,5\n90,5\n135,5\n")); }),
              AllOf(HasSubstr("a.txt"), HasSubstr("decimal comma")));
}

TEST_F(Sinogram, ReadsSomeRowsOfACompressedStack) {
  Hdf5Builder(folder / "in.h5")
      .array("/g", stack, {.chunk = {1, 5, 7}, .gzip = true})
      .numbers("/other", {1, 2});
  read("path: in.h5, dataset: g, rows: [1, 4], angles: [0, 45, 90, 135]");
  EXPECT_EQ(ports["sinogram"].array.values(), box_of(stack, {0, 1, 0}, {4, 3, 7}).values());
}

TEST_F(Sinogram, TakesAnglesFromNpyOrARange) {
  const double quarter = std::numbers::pi / 4;
  save_npy(folder / "a.npy",
           HostArray::of(DType::float64, {4, 1}, std::vector{0.0, quarter, 2 * quarter, 3 * quarter}));
  read("path: in.npy, angles: a.npy, angle_unit: radians");
  expect_degrees("sinogram", {0, 45, 90, 135});
  read("path: in.npy, angle_range: [0, 180]");
  expect_degrees("sinogram", {0, 60, 120, 180});
  read("path: in.npy, angle_range: [90, -90], endpoint: false");
  expect_degrees("sinogram", {90, 45, 0, -45});
}

TEST_F(Sinogram, WarnsOfTheWrongUnitButNeverGuesses) {
  read("path: in.npy, angles: [0, 1, 2, 3]");
  expect_degrees("sinogram", {0, 1, 2, 3});
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("set `angle_unit` to radians")));
  read("path: in.npy, angles: [0, 45, 90, 135], angle_unit: radians");
  EXPECT_THAT(ports["sinogram"].spec.axes[0].coordinates, ElementsAre(0, 45, 90, 135));
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("set `angle_unit` to degrees")));
}

TEST_F(Sinogram, RefusesWhatDoesNotFit) {
  folder.write("angles.txt", "0\n60\n120\n");
  EXPECT_THAT(refusal("path: in.npy, angles: angles.txt"),
              AllOf(HasSubstr("angles.txt has 3 angles"), HasSubstr("in.npy has 4 projections")));
  save_npy(folder / "a.npy", HostArray::of(DType::float64, {4}, std::vector{0.0, 1.0, std::nan(""), 3.0}));
  EXPECT_THAT(refusal("path: in.npy, angles: a.npy"), HasSubstr("a.npy gives projection 2 the angle"));
  EXPECT_THAT(refusal("path: a.npy, angle_range: [0, 180]"),
              HasSubstr("(angle, column) or (angle, row, column)"));
  EXPECT_THAT(refusal("path: in.npy"), HasSubstr("set `angles` or `angle_range`"));
  EXPECT_THAT(refusal("path: in.npy, angles: [1], angle_range: [0, 9]"), HasSubstr("not both"));
  EXPECT_THAT(refusal("path: in.npy, angle_range: [0, 180], rows: [2, 6]"), HasSubstr("end <= 5"));
}

}  // namespace
}  // namespace kiln::test
