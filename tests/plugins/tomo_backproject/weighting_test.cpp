// The weights of angles that are not evenly spaced.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "plugins/tomo/reference.hpp"
#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {
namespace weighting {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

struct Weighted {
  std::vector<double> degrees;
  std::vector<std::string> warnings;
};

/// Row k is 1 in projection k and 0 in the others, so the pixel on the axis of slice k is that projection's
/// weight.
Weighted weights_of(const std::vector<double>& degrees, const std::string& weighting,
                    const std::string& device) {
  const int count = static_cast<int>(degrees.size());
  Scan scan{degrees, count, 1, {0}, std::vector<float>(degrees.size() * degrees.size())};
  for (int i = 0; i < count; ++i) scan.sinogram[i * count + i] = 1;
  auto [volume, report] =
      reconstruct(scan, "op: tomo.backproject, accuracy: exact, weighting: " + weighting, {device});
  for (double& weight : volume) weight *= 180 / std::numbers::pi;
  std::erase_if(report.warnings,
                [](const std::string& warning) { return warning.starts_with("step 'read'"); });
  return {volume, report.warnings};
}

/// By search among all pairs: half the way to the nearest direction on either side, shared among repeats.
std::vector<double> half_gaps(const std::vector<double>& degrees) {
  std::vector<double> weights;
  for (const double own : degrees) {
    double ahead = 180;
    double behind = 180;
    int repeats = 0;
    for (const double other : degrees) {
      const double apart = std::remainder(other - own, 180);
      if (std::abs(apart) < 1e-9) {
        ++repeats;
        continue;
      }
      ahead = std::min(ahead, apart > 0 ? apart : 180 + apart);
      behind = std::min(behind, apart < 0 ? -apart : 180 - apart);
    }
    weights.push_back((ahead + behind) / 2 / repeats);
  }
  return weights;
}

std::vector<double> crowded() {
  std::vector<double> degrees = even_angles(60, 0, 3);
  for (double& angle : degrees) angle += 12 * std::sin(angle * std::numbers::pi / 90);
  std::shuffle(degrees.begin(), degrees.end(), std::mt19937(1));
  return degrees;
}

KILN_ON_EVERY_DEVICE(Weighting);

TEST_P(Weighting, ByGapsFollowsTheDefinitionForAnyScan) {
  for (const auto& degrees :
       {crowded(), even_angles(61, 90, -3), even_angles(55, 0, 137.50776), even_angles(61, 0, 6),
        even_angles(45, -7, 8), even_angles(54, 0, 5), even_angles(60, 0, 2), even_angles(1, 33, 0)}) {
    EXPECT_THAT(weights_of(degrees, "gaps", GetParam()).degrees,
                Pointwise(DoubleNear(1e-4), half_gaps(degrees)));
  }
}

TEST_P(Weighting, SharesAMissingWedgeAmongAllIfAsked) {
  const std::vector<double> limited = even_angles(60, 300, 2);
  const Weighted covered = weights_of(limited, "covered", GetParam());
  EXPECT_THAT(covered.degrees, testing::Each(DoubleNear(3, 1e-4)));
  EXPECT_THAT(covered.warnings, ElementsAre(HasSubstr("a wedge of 62.0 degrees")));
  EXPECT_THAT(weights_of(limited, "null", GetParam()).warnings, covered.warnings);
  EXPECT_THAT(weights_of(limited, "gaps", GetParam()).warnings,
              ElementsAre(HasSubstr("try `weighting: covered`")));
  EXPECT_THAT(weights_of(crowded(), "covered", GetParam()).degrees,
              Pointwise(DoubleNear(1e-4), half_gaps(crowded())));
}

TEST_P(Weighting, WarnsOfClearlyUnevenAnglesOnlyIfItIsUnset) {
  for (const auto& degrees : {crowded(), even_angles(90, 0, 3)}) {
    const Weighted unset = weights_of(degrees, "null", GetParam());
    EXPECT_THAT(unset.degrees, testing::Each(DoubleNear(180.0 / degrees.size(), 1e-4)));
    EXPECT_THAT(unset.warnings, ElementsAre(HasSubstr("set `weighting: gaps`")));
    EXPECT_THAT(weights_of(degrees, "uniform", GetParam()).warnings, IsEmpty());
  }
  for (const auto& degrees :
       {even_angles(61, 0, 3), even_angles(61, 0, 6), even_angles(45, 0, 8), even_angles(90, 0, 10),
        even_angles(100, 0, 111.24612), even_angles(3, 0, 90)}) {
    EXPECT_THAT(weights_of(degrees, "null", GetParam()).warnings, IsEmpty()) << degrees.size();
  }
}

TEST_P(Weighting, ByGapsUndoesUnevenStepsOfAHalfAcquisitionScan) {
  const auto discs = random_discs(3, 2, 40, 1);
  const auto slice = [&](const std::vector<double>& degrees, const std::string& weighting) {
    const Scan scan{degrees, 1, 60, {10}, project_discs(discs, degrees, 60, 10), 68};
    return reconstruct(scan, "op: tomo.fbp, half_acquisition: true, weighting: " + weighting, {GetParam()})
        .volume;
  };
  std::vector<double> degrees = even_angles(720, 0, 0.5);
  const std::vector<double> even = slice(degrees, "uniform");
  for (double& angle : degrees) angle += 25 * std::sin(angle * std::numbers::pi / 180);
  EXPECT_LT(relative_l2(slice(degrees, "gaps"), even), 0.01);
  EXPECT_GT(relative_l2(slice(degrees, "uniform"), even), 0.1);
}

}  // namespace weighting
}  // namespace kiln::test
