#include "maps/response.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <numbers>

#include "maps/segmentation.hpp"

namespace kiln::tract {
namespace response {
namespace {

using ::tract::TensorSummary;

template <class Property>
double median_of(std::vector<TensorSummary> voxels, const Property& property) {
  const auto middle = voxels.begin() + std::ssize(voxels) / 2;
  std::ranges::nth_element(voxels, middle, {}, property);
  return property(*middle);
}

/// Noise makes the highest anisotropies, in air and where an eigenvalue is about zero.
std::vector<TensorSummary> tissue_of(std::vector<TensorSummary> voxels) {
  constexpr float least_eigenvalue_share = 0.05f;
  std::erase_if(voxels, [](const TensorSummary& voxel) { return !std::isnormal(voxel.mean_signal); });
  if (voxels.empty()) return voxels;
  std::vector<float> signals(voxels.size());
  std::ranges::transform(voxels, signals.begin(), &TensorSummary::mean_signal);
  const double least_signal = otsu_classes(signals).bright / 2;
  std::erase_if(voxels, [&](const TensorSummary& voxel) {
    return voxel.mean_signal < least_signal ||
           !(voxel.eigenvalues[2] > least_eigenvalue_share * voxel.eigenvalues[0] &&
             voxel.eigenvalues[2] > 1e-8f);
  });
  return voxels;
}

}  // namespace
}  // namespace response

double Response::gain(int l, double b) const {
  // By the Funk-Hecke theorem and Simpson's rule. The integrand is even.
  constexpr int intervals = 1024;
  double sum = 0;
  for (int i = 0; i <= intervals; ++i) {
    const double cosine = i / double{intervals};
    const int weight = i == 0 || i == intervals ? 1 : 2 + 2 * (i % 2);
    sum += weight * std::legendre(l, cosine) * std::exp(-b * (radial + (axial - radial) * cosine * cosine));
  }
  return 4 * std::numbers::pi * unweighted * sum / (3 * intervals);
}

Response estimate_response(const std::vector<::tract::TensorSummary>& voxels, std::int64_t most_voxels) {
  using ::tract::TensorSummary;
  constexpr std::int64_t tissue_per_bundle_voxel = 10;
  std::vector<TensorSummary> tissue = response::tissue_of(voxels);
  if (tissue.empty()) {
    refuse(
        "no voxel of the scan, within the mask, shows a bundle of fibres; check the mask, or set `response`");
  }
  const std::int64_t count =
      std::clamp<std::int64_t>(std::ssize(tissue) / tissue_per_bundle_voxel, 1, most_voxels);
  std::ranges::nth_element(tissue, tissue.begin() + count - 1, std::greater(), &TensorSummary::anisotropy);
  tissue.resize(count);
  return {response::median_of(tissue, [](const TensorSummary& voxel) { return voxel.eigenvalues[0]; }),
          response::median_of(
              tissue,
              [](const TensorSummary& voxel) { return (voxel.eigenvalues[1] + voxel.eigenvalues[2]) / 2; }),
          response::median_of(tissue, [](const TensorSummary& voxel) { return voxel.unweighted; })};
}

}  // namespace kiln::tract
