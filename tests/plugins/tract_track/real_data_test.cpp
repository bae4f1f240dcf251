// Against DIPY's answers on real scans.
#include <cmath>
#include <kiln/json.hpp>
#include <numeric>

#include "formats/array_files.hpp"
#include "tracking.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

Numbers numbers_in(const Value& list) {
  Numbers numbers;
  for (const Value& entry : list.as_list()) numbers.push_back(entry.as_number());
  return numbers;
}

Numbers image_values(const TempFolder& folder, const fs::path& path) {
  run_steps(folder, fmt::format("- {{op: io.read, path: '{}'}}\n- {{op: io.write, path: image.npy}}\n",
                                path.string()));
  return load_npy(folder / "image.npy").values();
}

double correlation_within(const Numbers& mask, const Numbers& a, const Numbers& b) {
  const auto mean = [&](const auto& term) {
    double sum = 0;
    for (std::size_t i = 0; i < mask.size(); ++i) sum += mask[i] * term(i);
    return sum / std::reduce(mask.begin(), mask.end());
  };
  const auto covariance = [&](const Numbers& x, const Numbers& y) {
    return mean([&](auto i) { return x[i] * y[i]; }) -
           mean([&](auto i) { return x[i]; }) * mean([&](auto i) { return y[i]; });
  };
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

KILN_ON_EVERY_DEVICE(RealTracking);

TEST_P(RealTracking, SingleStepsMatchDipy) {
  const auto steps = test_data("tract/small_64D/ref_steps.json");
  if (!steps) GTEST_SKIP() << "no test data";
  const fs::path scan = steps->parent_path() / "dwi.nii.gz";
  const Value::List cases = member(from_json(bytes_of(*steps)), "cases").as_list();
  const auto affine = formats::open_array(scan)->spec().affine.value_or(std::array<double, 16>{});
  Numbers points;
  std::vector<int> draws;
  for (const Value& one : cases) {
    const Numbers voxel = numbers_in(member(one, "point_voxel"));
    for (int row = 0; row < 12; row += 4)
      points.push_back(std::inner_product(voxel.begin(), voxel.end(), &affine.at(row), affine.at(row + 3)));
    for (const double index : numbers_in(member(one, "draw"))) draws.push_back(static_cast<int>(index));
  }
  save_npy(folder / "points.npy", HostArray::of(DType::float64, {std::ssize(cases), 3}, points));
  save_npy(folder / "draws.npy", HostArray::of(DType::int32, {std::ssize(cases), 64}, draws));

  for (const std::string model : {"csa", "opdt"}) {
    Numbers odfs;
    Numbers peaks;
    for (const Value& one : cases) {
      const Numbers odf = numbers_in(member(member(one, model), "odf"));
      Numbers found = numbers_in(member(member(one, model), "peak_vertices"));
      found.resize(16, -1);
      odfs.insert(odfs.end(), odf.begin(), odf.end());
      peaks.insert(peaks.end(), found.begin(), found.end());
    }
    for (const bool is_exact : {true, false}) {
      if (!is_exact && !has_barriers(GetParam())) continue;
      SCOPED_TRACE(model + (is_exact ? ", exact" : ", on tensor cores"));
      run_steps(
          folder,
          fmt::format(
              "- {{id: scan, op: tract.read, path: '{}'}}\n"
              "- {{id: points, op: io.read, path: points.npy}}\n"
              "- {{id: draws, op: io.read, path: draws.npy}}\n"
              "- {{id: draw, op: tract.bootstrap_step, inputs: {{dwi: scan, points: points, draws: draws}},\n"
              "   model: {}, sphere: '{}', {}}}\n"
              "- {{op: io.write, path: odf.npy}}\n"
              "- {{op: io.write, inputs: {{array: draw.peaks}}, path: peaks.npy}}\n",
              scan.string(), model, (scan.parent_path() / "../sphere362.json").string(),
              is_exact ? "accuracy: exact" : "macros: {KERNEL: tensor}"),
          {.device = GetParam()});
      const double error = relative_l2(load_npy(folder / "odf.npy").values(), odfs);
      RecordProperty(model + (is_exact ? "_exact" : "_tensor"), fmt::format("{:.1e}", error));
      EXPECT_LT(error, is_exact ? 1e-5 : 3e-3);
      EXPECT_EQ(load_npy(folder / "peaks.npy").values(), peaks);
    }
  }
}

void expect_dipys_tractogram(const TempFolder& folder, const std::string& device, const std::string& name,
                             double margin) {
  const auto data = test_data("tract/" + name);
  if (!data) GTEST_SKIP() << "no test data";
  const Value reference = from_json(bytes_of(*data / "ref.json"));
  const Value& parameters = member(reference, "parameters");
  const auto file = [&](const std::string& entry) { return (*data / entry).string(); };
  const Report report =
      run_pipeline(shipped_pipeline("tract_bootstrap"),
                   {.device = device,
                    .variables = {{"dwi", file("dwi.nii.gz")},
                                  {"bvals", file("dwi.bval")},
                                  {"bvecs", file("dwi.bvec")},
                                  {"seeds", file("seeds.nii.gz")},
                                  {"stop_map", file(member(parameters, "stop_map").as_string())},
                                  {"stop_threshold", member(parameters, "stop_threshold").to_string()},
                                  {"output", folder / "out.trk"},
                                  {"density", folder / "density.nii.gz"}}});

  const Numbers mask = image_values(folder, file("mask.nii.gz"));
  const Numbers density = image_values(folder, folder / "density.nii.gz");
  const double between_runs = member(member(reference, "run1_vs_run2"), "pearson_in_mask").as_number();
  for (const int run : {0, 1}) {
    const Value& expected = member(reference, "runs").as_list().at(run);
    const double correlation = correlation_within(
        mask, density, image_values(folder, file(fmt::format("ref_density_run{}.nii.gz", run + 1))));
    const double length = reported(report, "track", "mean_length_mm").as_number();
    testing::Test::RecordProperty(fmt::format("run{}", run + 1),
                                  fmt::format("r {:.3f}, {:.1f} mm", correlation, length));
    EXPECT_GT(correlation, between_runs - margin);
    EXPECT_NEAR(length / member(member(expected, "length_mm"), "mean").as_number(), 1, 0.05);
    EXPECT_EQ(reported(report, "track", "streamlines"), member(expected, "streamlines"));
  }
}

TEST_P(RealTracking, AxialBrain) { expect_dipys_tractogram(folder, GetParam(), "brain_axial", 0.02); }
TEST_P(RealTracking, ObliqueBrain) { expect_dipys_tractogram(folder, GetParam(), "brain_oblique", 0.02); }
TEST_P(RealTracking, FiberCup) { expect_dipys_tractogram(folder, GetParam(), "fibercup", 0.02); }
TEST_P(RealTracking, SmallPatch) { expect_dipys_tractogram(folder, GetParam(), "small_64D", 0.05); }

}  // namespace
}  // namespace kiln::test
