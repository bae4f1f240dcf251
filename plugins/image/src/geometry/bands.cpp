#include "geometry/bands.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::image::geometry {
namespace {

using Taps = std::vector<double>;  // Symmetric about the middle one.

template <class Weight>
Taps normalised_taps(std::int64_t radius, Weight weight) {
  Taps taps;
  for (std::int64_t i = -radius; i <= radius; ++i)
    taps.push_back(i == 0 ? 1 : weight(static_cast<double>(std::abs(i))));
  const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= sum;
  return taps;
}

Taps gaussian_taps(double sigma) {
  constexpr double truncate = 4;
  return normalised_taps(std::llround(truncate * sigma),
                         [&](double x) { return std::exp(-x * x / (2 * sigma * sigma)); });
}

// The inverse of the cubic B-spline's samples, (1, 4, 1) / 6, falls by this factor at each step.
Taps spline_taps(bool is_double) {
  constexpr double pole = std::numbers::sqrt3 - 2;
  return normalised_taps(is_double ? 27 : 12, [](double x) { return std::pow(pole, x); });
}

Band interpolation_at(double position, int order) {
  if (order == 0) return {static_cast<std::int64_t>(std::floor(position + 0.5)), {1}};
  const auto below = static_cast<std::int64_t>(std::floor(position));
  const double t = position - std::floor(position);
  const double u = 1 - t;
  if (order == 1) return t == 0 ? Band{below, {1}} : Band{below, {u, t}};
  return {below - 1,
          {u * u * u / 6, 2.0 / 3 - t * t * (1 - t / 2), 2.0 / 3 - u * u * (1 - u / 2), t * t * t / 6}};
}

Band convolved(const Band& band, const Taps& taps) {
  if (band.weights.empty()) return band;
  Band wider{band.first - std::ssize(taps) / 2, std::vector<double>(band.weights.size() + taps.size() - 1),
             band.outside};
  for (std::size_t i = 0; i < band.weights.size(); ++i) {
    for (std::size_t j = 0; j < taps.size(); ++j) wider.weights[i + j] += band.weights[i] * taps[j];
  }
  return wider;
}

// Gives the weights beyond the edges to the elements that stand there.
Band folded(Band band, std::int64_t extent, Border border) {
  if (band.first >= 0 && band.end() <= extent) return band;
  if (border == Border::wrap && std::ssize(band.weights) <= extent) {
    band.first = ::image::index_within(band.first, extent, border);
    return band;
  }
  const Range held = covering({band.first, band.end()}, extent, border);
  Band inside{held.begin, std::vector<double>(held.size()), band.outside};
  for (std::int64_t i = band.first; i < band.end(); ++i) {
    const std::int64_t index = ::image::index_within(i, extent, border);
    (index < 0 ? inside.outside : inside.weights[index - held.begin]) += band.weights[i - band.first];
  }
  return inside;
}

}  // namespace

std::vector<Band> bands_of(const Resampling& resampling) {
  const auto [extent, size, order, sigma, border, is_double] = resampling;
  const double ratio = static_cast<double>(extent) / static_cast<double>(size);
  const Taps spline = order == 3 ? spline_taps(is_double) : Taps{1};
  const Taps gaussian = gaussian_taps(sigma);
  std::vector<Band> bands;
  bands.reserve(size);
  for (std::int64_t i = 0; i < size; ++i) {
    // Rounded before the subtraction, since SciPy's rounding decides between two nearest elements.
    const volatile double centre = (static_cast<double>(i) + 0.5) * ratio;
    const Band band = folded(convolved(interpolation_at(centre - 0.5, order), spline), extent, border);
    bands.push_back(folded(convolved(band, gaussian), extent, border));
  }
  // A fold may start before the band before it. Kernels and slabs rely on starts that never fall.
  for (std::int64_t i = size - 2; border != Border::wrap && i >= 0; --i) {
    Band& band = bands[i];
    const std::int64_t excess = std::max<std::int64_t>(band.first - bands[i + 1].first, 0);
    band.weights.insert(band.weights.begin(), excess, 0.0);
    band.first -= excess;
  }
  return bands;
}

}  // namespace kiln::image::geometry
