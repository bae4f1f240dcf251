#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "formats/array_files.hpp"
#include "scans.hpp"

namespace kiln::test::diffusion::maps {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

KILN_ON_EVERY_DEVICE(Maps);

/// The default, and where compiling is cheap the others too.
std::vector<std::string> variants(const std::string& device) {
  if (device == "cpu") return {"{}"};
  return {"{}", "{BLOCK: 32, UNROLL: 1}", "{BLOCK: 256, UNROLL: 8}"};
}

Report fit(const TempFolder& folder, const std::string& device, const std::string& step,
           const std::vector<std::string>& ports) {
  return run_steps(folder, fmt::format("{}- {{id: fit, {}}}\n{}", read_step, step, write_steps("fit", ports)),
                   {.device = device, .slab_items = 3});
}

TEST_P(Maps, TensorsMatchTheReferenceAlongTheWorldsAxes) {
  Protocol protocol = random_protocol(31, 1000, 12);
  for (int i = 27; i < 34; ++i) protocol.b_values[i] = 2500;
  const Scan scan = crossing_scan({7, 5, 3}, protocol);
  // The voxel axes point to the front, to the right and up.
  const Placement swapped = {0, 3, 0, 0, 1, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1};
  scan.save(folder, swapped);
  for (const std::string& macros : variants(GetParam())) {
    fit(folder, GetParam(), "op: tract.tensor, macros: " + macros, {"fa", "md", "color", "direction"});
    EXPECT_EQ(formats::open_array(folder / "color.nii")->spec().affine, swapped);
    const Numbers fa = load_values(folder / "fa.nii");
    const Numbers md = load_values(folder / "md.nii");
    const Numbers color = load_values(folder / "color.nii");
    const Numbers direction = load_values(folder / "direction.nii");
    for (std::int64_t voxel = 0; voxel < scan.voxels(); ++voxel) {
      const auto [anisotropy, mean, axis] = fit_tensor(protocol, scan.signal(voxel));
      EXPECT_NEAR(fa[voxel], anisotropy, 1e-5);
      EXPECT_NEAR(md[voxel], mean, 1e-8);
      const Numbers found = row_at(direction, voxel, 3);
      EXPECT_NEAR(std::abs(found[0] * axis[1] + found[1] * axis[0] + found[2] * axis[2]), 1, 1e-6);
      EXPECT_THAT(row_at(color, voxel, 3),
                  Pointwise(DoubleNear(1e-4), {anisotropy * std::abs(axis[1]), anisotropy * std::abs(axis[0]),
                                               anisotropy * std::abs(axis[2])}));
    }
  }
}

TEST_P(Maps, QballModelsMatchTheReference) {
  const Scan scan = crossing_scan({7, 5, 3}, random_protocol(41, 3000, 15));
  scan.save(folder);
  for (const std::string& macros : variants(GetParam())) {
    for (const std::string model : {"csa", "opdt"}) {
      fit(folder, GetParam(), fmt::format("op: tract.qball, model: {}, macros: {}", model, macros),
          {"coefficients", "gfa"});
      const Numbers coefficients = load_values(folder / "coefficients.nii");
      const Numbers gfa = load_values(folder / "gfa.nii");
      for (std::int64_t voxel = 0; voxel < scan.voxels(); ++voxel) {
        const Numbers c = fit_qball(scan.protocol, scan.signal(voxel), 6, model == "opdt");
        EXPECT_LT(relative_l2(row_at(coefficients, voxel, 28), c), 1e-5) << model;
        EXPECT_NEAR(gfa[voxel],
                    std::sqrt(1 - c[0] * c[0] / std::inner_product(c.begin(), c.end(), c.begin(), 0.0)),
                    1e-5);
      }
    }
  }
}

TEST_P(Maps, StayFiniteOnSignalsThatMeanNothing) {
  Scan scan = crossing_scan({8, 1, 1}, random_protocol(64, 1000));
  const std::array<std::array<float, 3>, 7> kinds = {{{0, 0, 0},
                                                      {-5, -5, -5},
                                                      {100, 100, 100},
                                                      {0, 4, 0},
                                                      {1, 900, 800},
                                                      {1000, 0, 0},
                                                      {1e30F, 1e-30F, 1e30F}}};
  for (std::size_t i = 0; i < kinds.size() * 65; ++i)
    scan.samples[i] = kinds[i / 65][i % 65 == 0 ? 0 : 1 + i % 2];
  scan.save(folder);
  const auto is_finite = testing::Truly([](double value) { return std::isfinite(value); });

  fit(folder, GetParam(), "op: tract.tensor", {"fa", "md", "direction"});
  const Numbers fa = load_values(folder / "fa.nii");
  EXPECT_THAT(fa, Each(DoubleNear(0.5, 0.5)));
  EXPECT_THAT(row_at(fa, 0, 6), Each(DoubleNear(0, 1e-4)));
  for (const char* name : {"md.nii", "direction.nii"})
    EXPECT_THAT(load_values(folder / name), Each(is_finite));
  for (const std::string model : {"csa", "opdt"}) {
    fit(folder, GetParam(), "op: tract.qball, model: " + model, {"coefficients", "gfa"});
    EXPECT_THAT(load_values(folder / "gfa.nii"), Each(DoubleNear(0.5, 0.5)));
    EXPECT_THAT(load_values(folder / "coefficients.nii"), Each(is_finite));
  }
  fit(folder, GetParam(), "op: tract.csd, response: [1.7e-3, 0.3e-3, 1000]", {"coefficients"});
  EXPECT_THAT(load_values(folder / "coefficients.nii"), Each(is_finite));
}

Report fit_in_mask(const TempFolder& folder, const std::string& device) {
  return run_steps(folder,
                   fmt::format("{}- {{id: mask, op: io.read, path: mask.nii}}\n"
                               "- {{id: fit, op: tract.tensor, inputs: {{dwi: read, mask: mask}}}}\n{}",
                               read_step, write_steps("fit", {"fa"})),
                   {.device = device, .slab_items = 2, .force_copies = true});
}

TEST_P(Maps, TakeAMaskThroughItsOwnAffine) {
  const Scan scan = crossing_scan({7, 5, 3}, random_protocol(12, 1000));
  scan.save(folder);
  // Its voxels are twice as large. Its first axis is the scan's y, and its second is x reversed, from 5 to 0.
  const std::vector<float> marks = {0.25, 0, -1, NAN, 7, 0, 0, 1, 1, 0, 1, 1};
  save_image(folder / "mask.nii", HostArray::of(DType::float32, {2, 3, 2, 1}, marks),
             {0, 4, 0, 0, 4, 0, 0, -3, 0, 0, 4, 2, 0, 0, 0, 1});
  EXPECT_THAT(fit_in_mask(folder, GetParam()).warnings, testing::IsEmpty());
  const Numbers fa = load_values(folder / "fa.nii");
  for (int voxel = 0; voxel < scan.voxels(); ++voxel) {
    const auto [x, y, z] = std::array{voxel / 15, voxel / 3 % 5, voxel % 3};
    const bool is_inside = x < 6 && y < 4 && std::abs(marks[(y / 2 * 3 + (5 - x) / 2) * 2 + z / 2]) > 0;
    EXPECT_NEAR(fa[voxel], is_inside ? fit_tensor(scan.protocol, scan.signal(voxel)).fa : 0, 1e-5) << voxel;
  }

  const Placement far_away = {1, 0, 0, 500, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  save_image(folder / "mask.nii", HostArray::of(DType::float32, {2, 3, 2}, marks), far_away);
  EXPECT_THAT(fit_in_mask(folder, GetParam()).warnings, ElementsAre(HasSubstr("covers no voxel")));
  save_image(folder / "mask.nii", HostArray::of(DType::float32, {2, 3, 1, 2}, marks), far_away);
  EXPECT_THAT(error_of([&] { fit_in_mask(folder, GetParam()); }), HasSubstr("one value in each voxel"));
}

TEST_P(Maps, FindTheLargestBrightThingWithoutItsHoles) {
  Scan scan{{31, 23, 21}, random_protocol(2, 1000), noise(std::int64_t{31} * 23 * 21 * 3, 3)};
  Numbers radii(scan.voxels());
  for (int voxel = 0; voxel < scan.voxels(); ++voxel) {
    const auto [x, y, z] = std::array{voxel / (23 * 21), voxel / 21 % 23, voxel % 21};
    radii[voxel] = std::hypot(x - 10, y - 11, z - 10);
    const bool is_bright =
        (radii[voxel] > 4 && radii[voxel] < 9) || (x > 24 && y < 8 && z < 8) || voxel % 97 == 0;
    // The brain is brighter on one side, and the b0 volume is bright everywhere.
    const float signal = is_bright ? 50.0F + 3.0F * y : 8;
    for (int i = 0; i < 3; ++i) scan.samples[3 * voxel + i] += i == 0 ? 500 : signal;
  }
  scan.save(folder);
  for (const int margin : {0, 2}) {
    const Report report =
        fit(folder, GetParam(), fmt::format("op: tract.brain_mask, grow: {}", margin), {"mask"});
    const Numbers mask = load_values(folder / "mask.nii");
    EXPECT_EQ(reported(report, "fit", "voxels").as_number(), std::reduce(mask.begin(), mask.end()));
    for (std::size_t voxel = 0; voxel < mask.size(); ++voxel) {
      if (std::abs(radii[voxel] - 8.7 - 0.8 * margin) < 0.8) continue;
      ASSERT_EQ(mask[voxel], radii[voxel] < 9 + margin ? 1 : 0) << radii[voxel];
    }
  }
  EXPECT_THAT(fit(folder, GetParam(), "op: tract.brain_mask, threshold: 200", {"mask"}).warnings,
              ElementsAre(HasSubstr("empty")));
}

TEST(MapSteps, RefuseScansThatCannotCarryTheModel) {
  const TempFolder folder;
  const auto refusal = [&](const Protocol& protocol, const std::string& step) {
    crossing_scan({1, 1, 1}, protocol).save(folder);
    return error_of([&] { fit(folder, "cpu", step, {}); });
  };
  Protocol two_shells = random_protocol(40, 1000);
  two_shells.b_values.back() = 2000;
  EXPECT_THAT(refusal(two_shells, "op: tract.qball"), HasSubstr("choose one with `shell`"));
  EXPECT_THAT(refusal(two_shells, "op: tract.csd"), HasSubstr("choose one with `shell`"));
  EXPECT_THAT(refusal(random_protocol(5, 1000), "op: tract.tensor"),
              HasSubstr("needs 6 independent directions"));
  EXPECT_THAT(refusal(random_protocol(20, 1000), "op: tract.qball, sh_order: 6"), HasSubstr("more than 28"));
  EXPECT_THAT(refusal(random_protocol(20, 1000), "op: tract.qball, sh_order: 3"), HasSubstr("even"));
  EXPECT_THAT(refusal(random_protocol(12, 1000), "op: tract.csd, sh_order: 8"), HasSubstr("too few"));
  EXPECT_THAT(refusal(random_protocol(20, 1000), "op: tract.csd, response: [1.7, 0.3, 100]"),
              HasSubstr("mm^2/s"));
  EXPECT_THAT(error_of([&] { run_steps(folder, "[{op: io.read, path: dwi.nii}, {op: tract.tensor}]"); }),
              HasSubstr("read it with tract.read"));
}

}  // namespace
}  // namespace kiln::test::diffusion::maps
