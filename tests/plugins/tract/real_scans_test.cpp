// Against what DIPY 1.12 computed from real scans.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/binary_file.hpp"
#include "kiln/json.hpp"
#include "scans.hpp"

namespace kiln::test::diffusion::real_scans {
namespace {

KILN_ON_EVERY_DEVICE(RealScans);

double largest_difference(const Numbers& a, const Numbers& b) {
  if (a.size() != b.size() || std::isnan(std::reduce(a.begin(), a.end()))) return INFINITY;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

Numbers numbers_in(const Value& list) {
  Numbers numbers(list.as_list().size());
  std::ranges::transform(list.as_list(), numbers.begin(), &Value::as_number);
  return numbers;
}

TEST_P(RealScans, GiveDipysAnisotropyThroughTheShippedPipeline) {
  for (const std::string name : {"brain_axial", "brain_oblique", "fibercup", "small_64D"}) {
    const auto scan = test_data("tract/" + name);
    if (!scan) GTEST_SKIP() << "no test data";
    run_pipeline(shipped_pipeline("tract_maps"), {.device = GetParam(),
                                                  .variables = {{"dwi", *scan / "dwi.nii.gz"},
                                                                {"bvals", *scan / "dwi.bval"},
                                                                {"bvecs", *scan / "dwi.bvec"},
                                                                {"mask", *scan / "mask.nii.gz"},
                                                                {"fa", folder / "fa.nii.gz"},
                                                                {"gfa", folder / "gfa.nii.gz"}}});
    // The references are rounded to multiples of 1/16384.
    for (const std::string map : {"fa.nii.gz", "gfa.nii.gz"}) {
      EXPECT_LT(largest_difference(load_values(folder / map), load_values(*scan / ("ref_" + map))), 4e-5)
          << name << map;
    }
  }
}

TEST_P(RealScans, GiveDipysCoefficients) {
  const auto patch = test_data("tract/small_64D");
  if (!patch) GTEST_SKIP() << "no test data";
  const formats::BinaryFile file(*patch / "ref_steps.json");
  const Value steps = from_json(file.read(0, file.size()));
  const Value::List& cases = member(steps, "cases").as_list();
  Numbers signals;
  for (const Value& step : cases)
    std::ranges::copy(numbers_in(member(step, "boot_signal")), std::back_inserter(signals));
  save_image(folder / "dwi.nii", HostArray::of(DType::float64, {std::ssize(cases), 1, 1, 65}, signals),
             left_handed);
  for (const char* name : {"dwi.bval", "dwi.bvec"}) std::filesystem::copy(*patch / name, folder / name);

  for (const std::string model : {"csa", "opdt"}) {
    run_steps(folder,
              fmt::format("{}- {{id: fit, op: tract.qball, model: {}}}\n{}", read_step, model,
                          write_steps("fit", {"coefficients"})),
              {.device = GetParam()});
    const Numbers coefficients = load_values(folder / "coefficients.nii");
    for (int i = 0; i < std::ssize(cases); ++i) {
      EXPECT_LT(relative_l2(row_at(coefficients, i, 28), numbers_in(member(member(cases[i], model), "coef"))),
                1e-5);
    }
  }
}

TEST_P(RealScans, HaveTheirBrainsFound) {
  for (const std::string name : {"brain_axial", "brain_oblique"}) {
    const auto scan = test_data("tract/" + name);
    if (!scan) GTEST_SKIP() << "no test data";
    run_pipeline(shipped_pipeline("tract_maps"), {.device = GetParam(),
                                                  .variables = {{"dwi", *scan / "dwi.nii.gz"},
                                                                {"brain_mask", folder / "mask.nii"},
                                                                {"md", folder / "md.nii"}}});
    const Numbers found = load_values(folder / "mask.nii");
    const Numbers given = load_values(*scan / "mask.nii.gz");
    const double shared = std::inner_product(found.begin(), found.end(), given.begin(), 0.0);
    EXPECT_GT(
        2 * shared / (std::reduce(found.begin(), found.end()) + std::reduce(given.begin(), given.end())),
        0.97);
    const Numbers md = load_values(folder / "md.nii");
    EXPECT_EQ(std::inner_product(md.begin(), md.end(), found.begin(), 0.0),
              std::accumulate(md.begin(), md.end(), 0.0));
  }
}

}  // namespace
}  // namespace kiln::test::diffusion::real_scans
