#include "smooth/gaussians.hpp"

#include <array>
#include <cmath>
#include <kiln/error.hpp>

namespace kiln::image::smooth {
namespace {

constexpr double least_sigma = 1e-15;  // SciPy's bound for leaving an axis alone.
constexpr double largest_radius = 1e6;

}  // namespace

Gaussians::Gaussians(const Step& step, const Setting& setting) : bells_(setting.image.rank()) {
  const std::vector<Value> sigmas = setting.along_axes(step, "sigma");
  const std::vector<Value> radii = setting.along_axes(step, "radius");
  const std::vector<double> spacing = setting.spacing(step);
  for (const int axis : setting.axes) {
    const double sigma = sigmas[axis].as_number() / std::abs(spacing[axis]);
    if (sigma <= least_sigma) continue;
    const bool is_given = !radii[axis].is_null();
    const double radius =
        is_given ? radii[axis].as_number() : std::floor(step.param("truncate").as_number() * sigma + 0.5);
    if (!(radius <= largest_radius)) {
      step.refuse_param(is_given ? "radius" : "sigma",
                        fmt::format("the Gaussian would reach {} pixels along axis {}; the most is {}",
                                    radius, axis, largest_radius));
    }
    bells_[axis] = {.sigma = sigma, .spacing = spacing[axis], .radius = static_cast<int>(radius)};
  }
}

// The sampled bell is scaled to a sum of 1, and a derivative multiplies it by a Hermite polynomial.
Taps Gaussians::Bell::taps(int order) const {
  if (sigma == 0) return {1};
  Taps weights(2 * radius + 1);
  double total = 0;
  for (int offset = -radius; offset <= radius; ++offset) {
    const double t = offset / sigma;
    const double height = std::exp(-t * t / 2);
    const std::array hermite = {1.0, t, t * t - 1, t * (t * t - 3)};
    weights[offset + radius] = height * hermite.at(order);
    total += height;
  }
  const double divisor = total * std::pow(sigma * spacing, order);
  for (double& weight : weights) weight /= divisor;
  return weights;
}

Filter Gaussians::filter(const std::vector<int>& orders) const {
  Filter filter(bells_.size());
  for (std::size_t axis = 0; axis < bells_.size(); ++axis) filter[axis] = bells_[axis].taps(orders[axis]);
  return filter;
}

}  // namespace kiln::image::smooth
