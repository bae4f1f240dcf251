// configs/tomo_beamline.yaml from end to end.
#include <algorithm>
#include <cmath>

#include "kiln/text.hpp"
#include "kiln/yaml.hpp"
#include "readers.hpp"

namespace kiln::test::beamline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Variables = std::map<std::string, std::string>;

constexpr std::int64_t scan_angles = 120;
constexpr std::int64_t scan_rows = 12;
constexpr std::int64_t scan_columns = 96;
constexpr std::int64_t scan_pixels = scan_rows * scan_columns;
constexpr double scan_center = 50.5;
constexpr double disc_value = 0.02;

struct Volume {
  HostArray array;
  Report report;

  [[nodiscard]] std::vector<std::string> passes() const {
    std::vector<std::string> names;
    names.reserve(report.passes.size());
    for (const PassReport& pass : report.passes) names.push_back(join(pass.steps, " "));
    return names;
  }
  /// The values within `radius` pixels of the axis.
  [[nodiscard]] std::vector<double> core(double radius) const {
    const std::vector<double> values = array.values();
    const std::int64_t side = array.shape[2];
    std::vector<double> inside;
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t row = i / side % side;
      if (std::hypot(row - (side - 1) / 2.0, i % side - (side - 1) / 2.0) < radius)
        inside.push_back(values[i]);
    }
    return inside;
  }
  [[nodiscard]] double error_in_core(double radius, double value = disc_value) const {
    const std::vector<double> inside = core(radius);
    return relative_l2(inside, std::vector(inside.size(), value));
  }
};

class Beamline : public DeviceTest {
 protected:
  void SetUp() override {
    if (!has_barriers(GetParam())) GTEST_SKIP() << "built without Boost.Context";
  }

  /// A uniform disc, unless `keys` say otherwise.
  void simulate(const std::string& keys = fmt::format("kind: disk, value: {}, center: {}", disc_value,
                                                      scan_center)) {
    run_steps(folder,
              fmt::format(R"(
- {{id: scan, op: tomo.phantom, projections: {}, rows: {}, columns: {}, photons: 40000, {}}}
- {{op: io.write, path: projections.npy}}
- {{op: io.write, inputs: {{array: scan.flats}}, path: flats.npy}}
- {{op: io.write, inputs: {{array: scan.darks}}, path: darks.npy}})",
                          scan_angles, scan_rows, scan_columns, keys),
              {GetParam()});
    const std::vector<double> values = load_npy(folder / "projections.npy").values();
    counts.assign(values.begin(), values.end());
    flats = load_npy(folder / "flats.npy");
    darks = load_npy(folder / "darks.npy");
    save();
  }

  void save() const {
    const std::string instrument = "/measurement/instrument/";
    Hdf5Builder(folder / "scan.h5")
        .array("/exchange/data", HostArray::of(DType::uint16, {scan_angles, scan_rows, scan_columns}, counts))
        .array("/exchange/data_white", flats)
        .array("/exchange/data_dark", darks)
        .numbers(instrument + "monochromator/energy", {25})
        .numbers(instrument + "detector/distance", {20})
        .attribute(instrument + "detector/distance", "units", "mm");
  }

  Volume run(Variables variables, RunSettings settings = {}, const std::string& pipeline = "tomo_beamline") {
    variables.insert({{"input", folder / "scan.h5"},
                      {"output", folder / "volume.npy"},
                      {"pixel_size", "2e-6"},
                      {"angle_range", "[0, 180]"},
                      {"endpoint", "false"},
                      {"center", fmt::format("{}", scan_center)}});
    settings.device = GetParam();
    settings.variables = variables;
    Report report = run_pipeline(shipped_pipeline(pipeline), settings);
    return {load_npy(folder / "volume.npy"), std::move(report)};
  }

  std::vector<std::uint16_t> counts;
  HostArray flats;
  HostArray darks;
};

INSTANTIATE_TEST_SUITE_P(On, Beamline, testing::ValuesIn(devices()),
                         [](const auto& each) { return each.param; });

TEST_P(Beamline, WithNoSwitchItIsThePlainPipeline) {
  simulate();
  const Volume plain = run({}, {}, "tomo_fbp");
  const Volume volume = run({});
  EXPECT_TRUE(volume.array.bytes == plain.array.bytes);
  EXPECT_EQ(volume.passes(), plain.passes());
}

TEST_P(Beamline, TakesEveryVariableOfThePlainPipeline) {
  const auto variables_of = [](const char* name) {
    return member(read_yaml_file(shipped_pipeline(name)).content, "vars").as_map();
  };
  EXPECT_THAT(variables_of("tomo_beamline"), testing::IsSupersetOf(variables_of("tomo_fbp")));
}

TEST_P(Beamline, EachCorrectionRemovesItsFault) {
  simulate();
  const double clean = run({}).error_in_core(30);
  const std::vector<std::uint16_t> intact = counts;
  for (std::size_t i = 100; i < counts.size(); i += 1009) counts[i] = 65000;
  save();
  EXPECT_GT(run({}).error_in_core(30), 3 * clean);
  EXPECT_LT(run({{"outliers", "true"}}).error_in_core(30), 1.3 * clean);

  counts = intact;
  for (std::size_t i = 40; i < counts.size(); i += scan_columns) counts[i] = counts[i] * 4 / 5;
  save();
  EXPECT_GT(run({}).error_in_core(30), 3 * clean);
  // A disc about the axis is itself a stripe, to a median that spans much of it.
  for (const char* method : {"true", "sorting"})
    EXPECT_LT(run({{"stripes", method}, {"stripe_size", "5"}, {"stripe_large_size", "7"}}).error_in_core(30),
              1.5 * clean)
        << method;
  EXPECT_THAT(error_of([&] { run({{"stripes", "sortng"}}); }), HasSubstr("did you mean 'sorting'"));
}

TEST_P(Beamline, OutliersAreFoundBeforeBinningHidesThem) {
  simulate();
  const Variables binned = {{"bin", "4"}, {"bin_rows", "3"}, {"center", "12.25"}};
  const Volume clean = run(binned);
  for (std::size_t i = 100; i < counts.size(); i += 1009) counts[i] += 20000;
  save();
  const auto error_of_volume = [&](const Volume& volume) {
    return relative_l2(volume.array.values(), clean.array.values());
  };
  const double streaks = error_of_volume(run(binned));
  Variables cleaning = {{"outliers", "true"}, {"outlier_size", "5"}, {"outlier_threshold", "10000"}};
  const std::int64_t zingers = reported(run(cleaning).report, "outliers", "outliers").as_int();
  cleaning.insert(binned.begin(), binned.end());
  for (const RunSettings& settings : {RunSettings{}, RunSettings{.slab_items = 1, .members = 2}}) {
    const Volume volume = run(cleaning, settings);
    EXPECT_LT(error_of_volume(volume), streaks / 10);
    EXPECT_EQ(reported(volume.report, "outliers", "outliers").as_int(), zingers);
  }
}

TEST_P(Beamline, HotPixelsAreLeftToTheFlatFieldAndZingersInTheDarksAreNot) {
  simulate(fmt::format("kind: disk, value: {}, center: {}, unevenness: 0.05", disc_value, scan_center));
  const auto brighten = [](HostArray& frames, std::int64_t pixel, std::int64_t step, double excess) {
    std::vector<double> values = frames.values();
    for (std::int64_t i = pixel; i < std::ssize(values); i += step) values[i] += excess;
    frames =
        HostArray::of(DType::uint16, frames.shape, std::vector<std::uint16_t>(values.begin(), values.end()));
  };
  for (const auto& [pixel, excess] :
       std::map<int, int>{{140, 300}, {340, 1500}, {530, 4000}, {1010, 20000}}) {
    for (std::size_t i = pixel; i < counts.size(); i += scan_pixels) counts[i] += excess;
    for (HostArray* frames : {&flats, &darks}) brighten(*frames, pixel, scan_pixels, excess);
  }
  save();
  for (const char* paganin : {"false", "true"}) {
    const Volume plain = run({{"paganin", paganin}});
    const Volume volume = run({{"paganin", paganin}, {"outliers", "true"}}, {.slab_items = 5, .members = 2});
    EXPECT_EQ(reported(volume.report, "outliers", "dark_outliers").as_int(), 0);
    EXPECT_LT(relative_l2(volume.array.values(), plain.array.values()), 2e-3);
  }
  brighten(darks, 700, scan_pixels + 7, 20000);
  save();
  EXPECT_EQ(reported(run({{"outliers", "true"}}).report, "outliers", "dark_outliers").as_int(),
            darks.shape[0]);
}

TEST_P(Beamline, PaganinSmoothsByWhatTheFileSaysAndKeepsTheUnits) {
  simulate();
  const double plain = run({}).error_in_core(25);
  const Volume volume = run({{"paganin", "true"}});
  EXPECT_LT(volume.error_in_core(25), plain / 2);
  EXPECT_NEAR(reported(volume.report, "paganin", "blur_pixels").as_number(), 1.4047, 1e-4);
  const Volume binned = run({{"paganin", "true"}, {"energy", "100"}, {"bin", "2"}, {"center", "25"}});
  EXPECT_NEAR(reported(binned.report, "paganin", "blur_pixels").as_number(), 1.4047 / 4, 1e-4);
}

TEST_P(Beamline, TheCentreCountsCroppedAndBinnedColumns) {
  simulate(fmt::format("center: {}", scan_center));
  const Variables window = {{"columns", "[4, 96]"}, {"bin", "2"}};
  const auto with = [&](const std::string& center) {
    Variables variables = window;
    variables["center"] = center;
    return run(variables);
  };
  const Volume found = with("auto");
  const double center = reported(found.report, "center", "center").as_number();
  EXPECT_NEAR(center, (scan_center - 4 + 0.5) / 2 - 0.5, 0.25);
  EXPECT_EQ(found.array.shape, (Shape{6, 46, 46}));
  EXPECT_TRUE(with(fmt::format("{}", center)).array.bytes == found.array.bytes);
  EXPECT_THAT(found.report.warnings, testing::IsEmpty());
  EXPECT_THAT(with("44").report.warnings, ElementsAre(HasSubstr("after any cropping and binning")));
  simulate();
  EXPECT_LT(with("23").error_in_core(15, 2 * disc_value), 0.02);
}

TEST_P(Beamline, OnlyPaganinReslicesAndNoWayOfDealingOutChangesTheResult) {
  simulate();
  // Four pixels without beam, which make one dead bin.
  for (std::int64_t row = 0; row < flats.shape[0] * scan_rows; ++row) {
    if (row % scan_rows < 2) flats.bytes.replace(2 * (row * scan_columns + 10), 4, 4, '\0');
  }
  save();
  Variables all = {
      {"bin", "2"}, {"outliers", "true"}, {"stripes", "true"}, {"stripe_size", "5"}, {"center", "25"}};
  EXPECT_THAT(run(all).passes(), ElementsAre("center", "read outliers bin correct stripes fbp write"));
  for (const char* paganin : {"false", "true"}) {
    all["paganin"] = paganin;
    const Volume whole = run(all);
    EXPECT_EQ(reported(whole.report, "correct", "dead_pixels").as_int(), 1);
    for (const RunSettings& settings :
         {RunSettings{.slab_items = 2, .members = 3}, RunSettings{.slab_items = 5, .keeps_stopping = true}}) {
      const Volume volume = run(all, settings);
      EXPECT_LT(relative_l2(volume.array.values(), whole.array.values()), 1e-6);
      for (std::size_t i = 0; i < whole.report.steps.size(); ++i)
        EXPECT_EQ(Value(volume.report.steps[i].values).to_string(),
                  Value(whole.report.steps[i].values).to_string());
    }
  }
  EXPECT_THAT(run(all).passes(), testing::UnorderedElementsAre("read outliers bin correct paganin", "center",
                                                               "stripes fbp write"));
}

TEST_P(Beamline, EveryAlgorithmGivesTheSameUnitsBehindTheCorrections) {
  simulate();
  for (const auto& [algorithm, iterations] :
       Variables{{"fbp", "null"}, {"sirt", "60"}, {"cgls", "12"}, {"tv", "60"}}) {
    const Volume volume = run({{"algorithm", algorithm},
                               {"iterations", iterations},
                               {"rows", "[0, 4]"},
                               {"bin", "2"},
                               {"center", "25"},
                               {"paganin", "true"},
                               {"mask", "true"},
                               {"mask_value", "-1"}});
    EXPECT_LT(volume.error_in_core(14, 2 * disc_value), 0.03) << algorithm;
    EXPECT_EQ(volume.array.values().front(), -1) << algorithm;
  }
}

TEST_P(Beamline, ReconstructsAHalfAcquisitionIntoLevels) {
  simulate(fmt::format("kind: disk, value: {}, center: 80.5, half_acquisition: true", disc_value));
  Variables variables = {{"half_acquisition", "true"}, {"angle_range", "[0, 360]"}, {"center", "80.5"},
                         {"paganin", "true"},          {"outliers", "true"},        {"dtype", "uint8"},
                         {"window", "[0, 0.04]"}};
  const Volume volume = run(variables);
  EXPECT_EQ(volume.array.dtype, DType::uint8);
  EXPECT_GT(volume.array.shape[2], 160);
  EXPECT_LT(volume.error_in_core(55, 127.5), 0.03);
  variables.erase("window");
  const Volume unwindowed = run(variables);
  const auto level = [&](const char* name) {
    return reported(unwindowed.report, "quantize", name).as_number();
  };
  EXPECT_LT(unwindowed.error_in_core(55, (disc_value - level("offset")) / level("scale")), 0.03);
}

TEST_P(Beamline, ItsStepsOnTheirOwnShareAPassOverProjections) {
  simulate();
  const Report report = run_steps(folder, R"(
- {id: read, op: tomo.read, path: scan.h5, angle_range: [0, 180], pixel_size: 2.0e-6}
- {op: tomo.crop, inputs: {flats: read.flats, darks: read.darks}, rows: [2, 11]}
- {op: tomo.bin, inputs: {flats: crop.flats, darks: crop.darks}, factor: [3, 1]}
- {op: tomo.flat_field, inputs: {flats: bin.flats, darks: bin.darks}, log: false}
- {op: tomo.paganin, delta_beta: 100}
- {op: tomo.minus_log}
- {op: io.write, path: out.h5})",
                                  {.device = GetParam(), .slab_items = 7, .members = 2});
  EXPECT_THAT((Volume{{}, report}.passes()), ElementsAre("read crop bin flat_field paganin minus_log write"));
  const ArraySpec spec = formats::open_array(folder / "out.h5")->spec();
  EXPECT_EQ(spec.shape(), (Shape{scan_angles, 3, scan_columns}));
  EXPECT_DOUBLE_EQ(spec.axes[1].spacing.value_or(0), 6e-6);
  EXPECT_EQ(spec.axes[2].spacing, 2e-6);
  // The chord through the middle of the disc, whose radius is 90% of the way to the nearer edge.
  EXPECT_NEAR(read_all(folder / "out.h5").values().at(50),
              2 * 0.9 * (scan_columns - 1 - scan_center) * disc_value, 0.03);
}

TEST_P(Beamline, ThePassOverProjectionsNeedsNoRoomForAllFlats) {
  simulate();
  const Variables switches = {{"outliers", "true"}, {"paganin", "true"}};
  constexpr int copies = 400;
  const std::string frames = flats.bytes;
  for (int i = 1; i < copies; ++i) flats.bytes += frames;
  flats.shape[0] *= copies;
  save();
  const Volume uncapped = run(switches);
  const Volume capped = run(switches, {.memory = flats.bytes.size() - scan_pixels});
  EXPECT_EQ(capped.passes(), uncapped.passes());
  EXPECT_LT(relative_l2(capped.array.values(), uncapped.array.values()), 1e-6);
}

}  // namespace
}  // namespace kiln::test::beamline
