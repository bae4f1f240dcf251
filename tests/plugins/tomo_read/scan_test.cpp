#include <algorithm>
#include <cmath>

#include "readers.hpp"

namespace kiln::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const double not_a_number = std::nan("");

class Scan : public ReaderTest {
 protected:
  void read(const std::string& params = "path: scan.h5") {
    run_reader("tomo.read", params, {"projections", "flats", "darks"});
  }
  std::string refusal(const std::string& params = "path: scan.h5") {
    return error_of([&] { read(params); });
  }

  void expect_frames(const std::string& port, const std::vector<std::int64_t>& indices, Range rows = {0, 5}) {
    HostArray expected{DType::uint16, {std::ssize(indices), rows.size(), 3}, {}};
    for (const auto index : indices)
      expected.bytes += box_of(frames, {index, rows.begin, 0}, {1, rows.size(), 3}).bytes;
    EXPECT_EQ(ports[port].array.shape, expected.shape) << port;
    EXPECT_EQ(ports[port].array.values(), expected.values()) << port;
  }

  void add_nxtomo(Hdf5Builder& file, const std::string& entry, const Hdf5Storage& storage = {}) const {
    file.text(entry + "/definition", "NXtomo")
        .attribute(entry, "NX_class", "")
        .array(entry + "/instrument/detector/data", frames, storage)
        .numbers(entry + "/instrument/detector/image_key", keys)
        .numbers(entry + "/sample/rotation_angle", angles);
  }
  void write_nxtomo() const {
    Hdf5Builder file(path);
    add_nxtomo(file, "/entry");
  }

  std::filesystem::path path = folder / "scan.h5";
  HostArray frames = counting_array({10, 5, 3});
  std::vector<double> keys = {1, 2, 0, 0, 3, 0, 1, 0, 0, 2};
  std::vector<double> angles = {not_a_number, 0, 10, 50, 70, 30, 0, 170, 90, 0};
};

TEST_F(Scan, ReadsDataExchangeInEachPartsOwnType) {
  const HostArray flats = HostArray::of(DType::float32, {2, 5, 3}, noise(30, 1));
  Hdf5Builder(path)
      .array("/exchange/data", box_of(frames, {0, 0, 0}, {3, 5, 3}))
      .array("/exchange/data_white", flats)
      .array("/exchange/data_dark", counting_array({5, 3}))
      .numbers("/exchange/theta", {0, std::numbers::pi / 2, std::numbers::pi})
      .attribute("/exchange/theta", "units", "Radians");
  read();
  EXPECT_EQ(ports["projections"].spec.to_string(), "uint16 (angle: 3, row: 5, column: 3)");
  EXPECT_EQ(ports["flats"].spec.to_string(), "float32 (frame: 2, row: 5, column: 3)");
  expect_frames("projections", {0, 1, 2});
  EXPECT_EQ(ports["flats"].array.values(), flats.values());
  expect_frames("darks", {0});
  expect_degrees("projections", {0, 90, 180});
  EXPECT_EQ(reported(report, "read", "flats").as_int(), 2);
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST_F(Scan, StandsInForMissingFlatsAndDarks) {
  Hdf5Builder(path).array("/exchange/data", frames).array("/exchange/data_dark", counting_array({0, 5, 3}));
  EXPECT_THAT(refusal(), HasSubstr("holds no angles"));
  read("path: scan.h5, angle_range: [0, 180]");
  EXPECT_EQ(ports["flats"].spec.to_string(), "uint16 (frame: 1, row: 5, column: 3)");
  EXPECT_THAT(ports["flats"].array.values(), Each(1));
  EXPECT_THAT(ports["darks"].array.values(), Each(0));
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("no flats"), HasSubstr("no darks")));
}

TEST_F(Scan, SortsNxtomoFramesHoweverTheyAreStored) {
  for (const Hdf5Storage& storage : {Hdf5Storage{}, Hdf5Storage{.chunk = {1, 5, 3}, .gzip = true},
                                     Hdf5Storage{.chunk = {10, 2, 3}, .gzip = true}}) {
    {
      Hdf5Builder file(path);
      add_nxtomo(file, "/scan 7/tomo", storage);
      file.numbers("/scan 7/tomo/instrument/detector/image_key_control", {1, 2, 0, 0, 3, 0, 1, 0, -1, 2})
          .external_link("/scan 7/log", "gone.h5", "/log")
          .soft_link("/scan 7/loop", "/scan 7/loop");
    }
    for (const Range rows : {Range{0, 5}, Range{1, 4}, Range{3, 4}}) {
      read(fmt::format("path: scan.h5, rows: [{}, {}]", rows.begin, rows.end));
      expect_frames("projections", {2, 3, 5, 7}, rows);
      expect_frames("flats", {0, 6}, rows);
      expect_frames("darks", {1, 9}, rows);
      expect_degrees("projections", {10, 50, 30, 170});
      EXPECT_THAT(report.warnings, IsEmpty());
    }
  }
}

TEST_F(Scan, PixelSizeIsInMetresWhereItIsUsable) {
  const std::string detector = "/entry/instrument/detector/";
  {
    Hdf5Builder file(path);
    add_nxtomo(file, "/entry");
    file.text(detector + "x_pixel_size", "6.5").attribute(detector + "x_pixel_size", "units", "um");
    file.numbers(detector + "y_pixel_size", {not_a_number});
  }
  read();
  EXPECT_EQ(ports["projections"].spec.axes[1].spacing, std::nullopt);
  EXPECT_DOUBLE_EQ(ports["projections"].spec.axes[2].spacing.value_or(0), 6.5e-6);
  EXPECT_EQ(ports["projections"].spec.axes[2].unit, "m");
  read("path: scan.h5, pixel_size: 2.0e-6");
  EXPECT_EQ(ports["flats"].spec.axes[1].spacing, 2e-6);
}

TEST_F(Scan, EnergyAndDistanceNeedAUnitThatMakesThemPlausible) {
  struct Stored {
    std::string place;
    double value;
    std::string unit;
  };
  const auto attributes_with = [&](const std::vector<Stored>& entries) {
    {
      Hdf5Builder file(path);
      add_nxtomo(file, "/entry");
      for (const auto& [place, value, unit] : entries) {
        file.numbers("/entry/instrument/" + place, {value});
        if (!unit.empty()) file.attribute("/entry/instrument/" + place, "units", unit);
      }
    }
    read();
    return Value(ports["projections"].spec.attributes).to_string();
  };
  const auto attributes = [](double energy, double distance) {
    return Value(Value::Map{{"energy_kev", energy}, {"distance_m", distance}}).to_string();
  };
  EXPECT_EQ(attributes_with({{"source/energy", 3, "GeV"},
                             {"beam/incident_energy", 19.5, ""},
                             {"detector/distance", 250, "mm"}}),
            attributes(19.5, 0.25));
  EXPECT_EQ(reported(report, "read", "distance").as_number(), 0.25);
  EXPECT_EQ(attributes_with({{"source/energy", 12500, "eV"}, {"detector/distance", 1.5, "m"}}),
            attributes(12.5, 1.5));
  EXPECT_EQ(attributes_with({{"source/energy", 3, ""}, {"detector/distance", 250, ""}}), "{}");
  EXPECT_EQ(
      attributes_with({{"monochromator/energy", 19000, "keV"}, {"detector/distance", not_a_number, "mm"}}),
      "{}");
}

TEST_F(Scan, ReadsTheInstrumentOfADataExchangeFile) {
  const auto place = [](const char* name) { return std::string("/measurement/instrument/") + name; };
  Hdf5Builder(path)
      .array("/exchange/data", frames)
      .numbers(place("monochromator/energy"), {30})
      .attribute(place("monochromator/energy"), "units", "keV")
      .numbers(place("detector/distance"), {50})
      .attribute(place("detector/distance"), "units", "cm")
      .numbers(place("detection_system/objective/resolution"), {2})
      .attribute(place("detection_system/objective/resolution"), "units", "microns");
  read("path: scan.h5, angle_range: [0, 180]");
  EXPECT_EQ(reported(report, "read", "energy").as_number(), 30);
  EXPECT_EQ(reported(report, "read", "distance").as_number(), 0.5);
  EXPECT_EQ(reported(report, "read", "pixel_size").as_number(), 2e-6);
}

TEST_F(Scan, LeavesOutFramesByIndexRangeAndStride) {
  angles[3] = not_a_number;
  write_nxtomo();
  read("path: scan.h5, exclude_projections: [[1, 3], 4], exclude_flats: 0, exclude_darks: [1]");
  expect_frames("projections", {2, 7});
  expect_degrees("projections", {10, 170});
  expect_frames("flats", {6});
  expect_frames("darks", {1});
  read("path: scan.h5, angle_range: [0, 180], angle_stride: 2, exclude_projections: [2], exclude_flats: []");
  expect_frames("projections", {2, 8});
  expect_degrees("projections", {0, 180});

  for (const char* entry : {"5", "[-1]", "[[2, 2]]", "[[0, 6]]", "[[0, 1, 2]]", "[1.5]", "first"}) {
    EXPECT_THAT(refusal(fmt::format("path: scan.h5, exclude_projections: {}", entry)),
                HasSubstr("among the scan's 5 projections"))
        << entry;
  }
  EXPECT_THAT(refusal("path: scan.h5, exclude_projections: 1, exclude_flats: [[0, 2]]"),
              HasSubstr("none of the 2 flats"));
}

TEST_F(Scan, ReadsAWindowAlsoInGroupsOfRows) {
  for (const Hdf5Storage& storage : {Hdf5Storage{}, Hdf5Storage{.chunk = {1, 5, 3}, .gzip = true}}) {
    {
      Hdf5Builder file(path);
      add_nxtomo(file, "/entry", storage);
    }
    slab_items = 1;
    read("path: scan.h5, columns: [1, 3], group_rows: 2, exclude_projections: [[2, 5]]");
    EXPECT_EQ(ports["projections"].spec.to_string(), "uint16 (angle: 2, row: 2, row_in_group: 2, column: 2)");
    EXPECT_EQ(ports["projections"].array.values(), box_of(frames, {2, 0, 1}, {2, 4, 2}).values());
    EXPECT_THAT(report.warnings, Contains(HasSubstr("the last 1 of the 5 rows")));
  }
  EXPECT_THAT(refusal("path: scan.h5, columns: [1, 4]"), HasSubstr("the number of columns"));
}

TEST_F(Scan, AveragesFlatsAndDarksWithoutWhatIsNotFinite) {
  std::vector<float> flats = noise(std::int64_t{11} * 15, 1);
  flats[20] = NAN;
  std::vector<double> expected(15);
  for (int i = 0; i < 11 * 15; ++i) expected[i % 15] += i == 20 ? 0 : flats[i] / (i % 15 == 5 ? 10.0 : 11.0);
  Hdf5Builder(path)
      .array("/exchange/data", frames)
      .array("/exchange/data_white", HostArray::of(DType::float32, {11, 5, 3}, flats))
      .array("/exchange/data_dark", counting_array({3, 5, 3}));
  read("path: scan.h5, angle_range: [0, 180], average_references: true");
  EXPECT_EQ(ports["darks"].spec.to_string(), "float32 (frame: 1, row: 5, column: 3)");
  EXPECT_EQ(ports["darks"].array.values(), counting_array({15}, 15).values());
  EXPECT_LT(relative_l2(ports["flats"].array.values(), expected), 1e-7);
  EXPECT_EQ(reported(report, "read", "flats").as_int(), 11);
}

TEST_F(Scan, ARobustAverageLeavesOutZingersAlone) {
  // Several bands of rows, with a last run of pixels that is not whole.
  const Shape shape = {10, 70, 501};
  constexpr std::int64_t pixels = std::int64_t{70} * 501;
  std::vector<std::uint16_t> flats(10 * pixels);
  std::vector<double> expected(pixels);
  for (std::int64_t i = 0; i < std::ssize(flats); ++i) {
    const std::int64_t pixel = i % pixels;
    const bool is_zinger = pixel % 13 == 0 && i / pixels == pixel % 10;
    flats[i] = static_cast<std::uint16_t>(is_zinger ? 60000 : pixel + 7 * (i / pixels));
    expected[pixel] += is_zinger ? 0 : flats[i] / (pixel % 13 == 0 ? 9.0 : 10.0);
  }
  slab_items = 0;
  for (const Hdf5Storage& storage : {Hdf5Storage{}, Hdf5Storage{.chunk = {1, 70, 501}, .gzip = true}}) {
    Hdf5Builder(path)
        .array("/exchange/data", counting_array({1, 70, 501}))
        .array("/exchange/data_white", HostArray::of(DType::uint16, shape, flats), storage);
    read("path: scan.h5, angles: [0], average_references: robust");
    EXPECT_LT(relative_l2(ports["flats"].array.values(), expected), 1e-7);
  }
}

TEST_F(Scan, NoOutputMayReplaceALinkedFile) {
  Hdf5Builder(folder / "frames.h5").array("/data", frames);
  Hdf5Builder(path).external_link("/exchange/data", "frames.h5", "/data");
  EXPECT_THAT(
      error_of([&] {
        run_steps(
            folder,
            "- {op: tomo.read, path: scan.h5, angle_range: [0, 180]}\n- {op: io.write, path: frames.h5}");
      }),
      AllOf(HasSubstr("cannot write"), HasSubstr("frames.h5")));
}

TEST_F(Scan, ParametersOverrideEachPart) {
  {
    Hdf5Builder file(path);
    add_nxtomo(file, "/entry");
    file.array("/flat", counting_array({5, 3}, 60)).numbers("/key", {2, 0, 0, 3, 3, 3, 3, 3, 3, 3});
    file.numbers("/turn", {0, 0.5}).attribute("/turn", "units", "turns");
  }
  read("path: scan.h5, angles: [0, 30, 60, 90, 120]");
  expect_degrees("projections", {0, 30, 60, 90, 120});

  const std::string paths = "path: scan.h5, flats_path: flat, image_key_path: /key, angles_path: /turn";
  EXPECT_THAT(refusal(paths), HasSubstr("the unit 'turns'"));
  read(paths + ", angle_unit: degrees");
  expect_frames("projections", {1, 2});
  expect_frames("flats", {4});
  expect_frames("darks", {0});
  expect_degrees("projections", {0, 0.5});
}

TEST_F(Scan, AmongSeveralEntriesTheDataPathChooses) {
  {
    Hdf5Builder file(path);
    add_nxtomo(file, "/entry1");
    std::ranges::reverse(keys);
    add_nxtomo(file, "/entry10");
  }
  EXPECT_THAT(refusal(), AllOf(HasSubstr("2 NXtomo scans"), HasSubstr("/entry10/instrument/detector/data")));
  read("path: scan.h5, data_path: /entry10/instrument/detector/data");
  expect_frames("flats", {3, 9});
}

TEST_F(Scan, InOtherFilesOnlyUnambiguousPartsAreTaken) {
  angles[0] = 0;
  Hdf5Builder(path)
      .array("/a/frames", frames)
      .numbers("/b/image_key", keys)
      .numbers("/c/image_key", keys)
      .numbers("/theta", angles);
  read();
  expect_frames("projections", {2, 3, 5, 7, 8});
  EXPECT_THAT(report.warnings,
              ElementsAre(AllOf(HasSubstr("/a/frames"), HasSubstr("/b/image_key"), HasSubstr("/theta"))));

  Hdf5Builder(path)
      .array("/frames", frames)
      .numbers("/image_key", keys)
      .numbers("/theta", angles)
      .numbers("/theta_set", keys);
  EXPECT_THAT(refusal(), AllOf(HasSubstr("set `angles_path`"), HasSubstr("/theta [10], /theta_set [10]")));
  read("path: scan.h5, data_path: /frames, image_key_path: /image_key, angles_path: /theta");
  expect_degrees("projections", {10, 50, 30, 170, 90});
  EXPECT_THAT(report.warnings, IsEmpty());
}

TEST_F(Scan, RefusesPartsThatDoNotFit) {
  Hdf5Builder(path)
      .array("/exchange/data", frames)
      .array("/exchange/data_white", counting_array({1, 5, 4}))
      .numbers("/exchange/theta", {0, 90});
  EXPECT_THAT(refusal(), AllOf(HasSubstr("theta has 2 angles"), HasSubstr("data has 10 projections")));
  EXPECT_THAT(refusal("path: scan.h5, angle_range: [0, 180]"), HasSubstr("data_white has frames of 5 x 4"));

  angles[3] = not_a_number;
  write_nxtomo();
  EXPECT_THAT(refusal(), HasSubstr("rotation_angle gives projection 1 the angle"));
  keys[4] = 0.5;
  write_nxtomo();
  EXPECT_THAT(refusal(), HasSubstr("gives frame 4 the key 0.5"));
  keys.assign(10, 1);
  write_nxtomo();
  EXPECT_THAT(refusal(), HasSubstr("marks no frame"));
  keys.pop_back();
  write_nxtomo();
  EXPECT_THAT(refusal(), HasSubstr("has 9 keys"));
}

TEST_F(Scan, RefusesAnglesThatAreNoListOrHoldFillValues) {
  Hdf5Builder(path).array("/exchange/data", frames).array("/exchange/theta", counting_array({2, 5}));
  EXPECT_THAT(refusal(), HasSubstr("scan.h5:/exchange/theta should hold a list of angles"));
  angles[7] = 9.97e36;
  write_nxtomo();
  EXPECT_THAT(refusal(), HasSubstr("rotation_angle gives projection 3 the angle 9.97e+36"));
  read("path: scan.h5, exclude_projections: 3");
  expect_degrees("projections", {10, 50, 30, 90});
}

TEST_F(Scan, RefusesTheFramesThatAnAbortedScanLacks) {
  HostArray taken = frames;
  taken.bytes.resize(taken.bytes.size() / 10 * 7);
  Hdf5Builder(path).array("/exchange/data", taken, {.chunk = {1, 5, 3}});
  const std::string params = "path: scan.h5, angle_range: [0, 180]";
  EXPECT_THAT(refusal(params), AllOf(HasSubstr("scan.h5:/exchange/data"), HasSubstr("never written")));
  read(params + ", exclude_projections: [[7, 10]]");
  expect_frames("projections", {0, 1, 2, 3, 4, 5, 6});
}

TEST_F(Scan, TakesDarksThatWereNeverWrittenAsZero) {
  Hdf5Builder(path)
      .array("/exchange/data", frames)
      .array("/exchange/data_white", frames)
      .array("/exchange/data_dark", {DType::uint16, {2, 5, 3}, ""});
  read("path: scan.h5, angle_range: [0, 180]");
  EXPECT_EQ(ports["darks"].array.values(), std::vector<double>(30, 0));
  EXPECT_THAT(report.warnings, ElementsAre(HasSubstr("data_dark were never written")));
}

TEST_F(Scan, RefusesATruncatedFile) {
  write_nxtomo();
  const std::uintmax_t whole = file_size(path);
  for (std::uintmax_t lost = 1; lost <= whole; lost += 1999) {
    resize_file(path, whole - lost);
    EXPECT_THAT(refusal(), HasSubstr("scan.h5")) << lost;
  }
}

TEST_F(Scan, RefusesSizesThatNoScanHas) {
  const std::map<std::string, Shape> claims = {{"/exchange/data", {100'000'000'000, 5, 3}},
                                               {"/exchange/data_white", {100'000'000'000, 5, 3}},
                                               {"/exchange/data_dark", {1, 5, 8'000'000'000}},
                                               {"/exchange/theta", {100'000'000}},
                                               {"/frames", {100'000'000'000, 5, 3}}};
  for (const auto& [place, shape] : claims) {
    {
      Hdf5Builder file(path);
      // With a fill value, chunks need not exist.
      file.array(place, {DType::uint16, shape, {}},
                 {.chunk = Shape(shape.size(), 1), .adjust = [](hid_t properties) {
                    const std::uint16_t fill = 7;
                    H5Pset_fill_value(properties, H5T_NATIVE_UINT16, &fill);
                  }});
      if (shape.size() != 3 || place.starts_with("/exchange/data_")) file.array("/exchange/data", frames);
    }
    const std::string params = shape.size() == 3 ? "path: scan.h5, angle_range: [0, 180]" : "path: scan.h5";
    EXPECT_THAT(refusal(params), HasSubstr("scan.h5:" + place + " claims to hold"));
  }
  EXPECT_THAT(error_of([&] {
                run_reader("tomo.read_sinogram", "path: scan.h5, angle_range: [0, 180]", {"sinogram"});
              }),
              HasSubstr("scan.h5:/frames claims to hold"));
}

TEST_F(Scan, ReadsTheMeasuredTooth) {
  const auto file = test_data("tomo/tooth.h5");
  if (!file) GTEST_SKIP() << "no test data";
  read(fmt::format("path: '{}'", absolute(*file).string()));
  EXPECT_EQ(ports["projections"].spec.to_string(), "float32 (angle: 181, row: 2, column: 640)");
  EXPECT_EQ(ports["darks"].spec.to_string(), "float32 (frame: 10, row: 2, column: 640)");
  EXPECT_NEAR(ports["projections"].spec.axes[0].coordinates.back() * 180 / std::numbers::pi, 179.0055, 1e-4);
}

std::vector<double> mean_frame(const HostArray& stack) {
  std::vector<double> mean(stack.shape[1] * stack.shape[2]);
  const std::vector<double> values = stack.values();
  for (std::size_t i = 0; i < values.size(); ++i) mean[i % mean.size()] += values[i] / stack.shape[0];
  return mean;
}

TEST_F(Scan, FindsThePartsOfAMeasuredNexusFile) {
  const auto file = test_data("tomo/k11-18014.nxs");
  if (!file) GTEST_SKIP() << "no test data";
  slab_items = 11;
  read(fmt::format("path: '{}'", absolute(*file).string()));
  EXPECT_THAT(report.warnings, Contains(HasSubstr("/entry/imaging/data")));
  ASSERT_EQ(ports["projections"].array.shape, (Shape{3001, 22, 26}));

  const std::vector<double> flat = mean_frame(ports["flats"].array);
  const std::vector<double> dark = mean_frame(ports["darks"].array);
  std::vector<double> attenuation = ports["projections"].array.values();
  for (std::size_t i = 0; i < attenuation.size(); ++i) {
    const std::size_t pixel = i % flat.size();
    attenuation[i] = -std::log(std::max((attenuation[i] - dark[pixel]) / (flat[pixel] - dark[pixel]), 1e-6));
  }
  EXPECT_LT(relative_l2(mean_frame(HostArray::of(DType::float64, {3001, 22, 26}, attenuation)),
                        load_npy(file->parent_path() / "k11_mean_attenuation.npy").values()),
            1e-6);
}

TEST_F(Scan, NamesTheMissingFramesOfAMeasuredNxtomoFile) {
  const auto file = test_data("tomo/112482.nxs");
  if (!file) GTEST_SKIP() << "no test data";
  std::filesystem::copy_file(*file, path);
  EXPECT_THAT(refusal(), HasSubstr("pco1-112482.hdf, which is missing"));

  frames = counting_array({3751, 5, 3});
  Hdf5Builder(folder / "pco1-112482.hdf").array("/entry/instrument/detector/data", frames);
  read();
  EXPECT_EQ(ports["projections"].array.values(), box_of(frames, {100, 0, 0}, {3601, 5, 3}).values());
  EXPECT_EQ(ports["flats"].array.shape[0], 100);
  EXPECT_EQ(ports["darks"].array.values(), box_of(frames, {0, 0, 0}, {50, 5, 3}).values());
  EXPECT_EQ(ports["projections"].spec.axes[2].spacing, std::nullopt);
  EXPECT_THAT(report.warnings, IsEmpty());
}

}  // namespace
}  // namespace kiln::test
