#include "results/contour_map.hpp"

#include <algorithm>
#include <cmath>

#include "formats/png.hpp"

namespace kiln::eikonal {
namespace {

using Rgb = std::array<double, 3>;

constexpr Rgb unreached_grey = {70, 70, 74};
constexpr Rgb ink = {20, 20, 30};
constexpr Rgb paper = {255, 255, 255};
constexpr Rgb ray_red = {200, 20, 40};

/// From early to late, with falling brightness.
Rgb colour_at(double share) {
  constexpr std::array<Rgb, 4> stops = {{{255, 244, 190}, {150, 214, 170}, {70, 160, 195}, {85, 95, 175}}};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const auto first = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Rgb colour{};
  for (std::size_t i = 0; i < colour.size(); ++i)
    colour[i] = std::lerp(stops[first][i], stops[first + 1][i], place - static_cast<double>(first));
  return colour;
}

/// The range of the finite values, without the latest hundredth: a few slow nodes would take all the colours.
std::array<double, 2> shown_range(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return {0, 1};
  const auto high = values.end() - 1 - std::ssize(values) / 100;
  std::ranges::nth_element(values, high);
  const double low = std::ranges::min(values);
  return {low, *high > low ? *high : low + std::max(std::abs(low), 1.0)};
}

/// 1, 2 or 5 times a power of ten.
double round_interval(double wanted) {
  const double decade = std::pow(10.0, std::floor(std::log10(wanted)));
  const double leading = wanted / decade;
  return decade * (leading < 1.5 ? 1 : leading < 3.5 ? 2 : leading < 7.5 ? 5 : 10);
}

struct Sample {
  double value;
  std::array<double, 2> slope;  ///< Per node.
};

/// Bilinear; a corner that is not finite takes the value of the nearest node.
Sample sample_at(const ContourMap::Slice& slice, ContourMap::Spot spot) {
  std::array<std::array<std::int64_t, 2>, 2> nodes{};
  std::array<double, 2> share{};
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::int64_t last = slice.shape[axis] - 1;
    const double index = std::clamp(spot[axis], 0.0, static_cast<double>(last));
    const auto first = static_cast<std::int64_t>(index);
    nodes[axis] = {first, std::min(first + 1, last)};
    share[axis] = index - static_cast<double>(first);
  }
  const auto stored = [&](int row, int column) {
    return slice.values[nodes[0][row] * slice.shape[1] + nodes[1][column]];
  };
  const double nearest = stored(share[0] < 0.5 ? 0 : 1, share[1] < 0.5 ? 0 : 1);
  if (!std::isfinite(nearest)) return {nearest, {}};
  const auto at = [&](int row, int column) {
    return std::isfinite(stored(row, column)) ? stored(row, column) : nearest;
  };
  const double top = std::lerp(at(0, 0), at(0, 1), share[1]);
  const double bottom = std::lerp(at(1, 0), at(1, 1), share[1]);
  return {std::lerp(top, bottom, share[0]),
          {bottom - top, std::lerp(at(0, 1) - at(0, 0), at(1, 1) - at(1, 0), share[0])}};
}

}  // namespace

ContourMap::ContourMap(const Slice& slice, int longer_side, std::optional<double> interval) {
  const auto extent = [&](std::size_t axis) {
    return static_cast<double>(slice.shape[axis]) * slice.spacing[axis];
  };
  for (std::size_t axis = 0; axis < 2; ++axis) {
    pixels_[axis] = std::max(std::lround(longer_side * (extent(axis) / std::max(extent(0), extent(1)))), 1L);
    pixels_per_node_[axis] = static_cast<double>(pixels_[axis]) / static_cast<double>(slice.shape[axis]);
  }
  const auto [low, high] = shown_range(slice.values);
  interval_ = interval.value_or(round_interval((high - low) / 20));
  samples_.resize(pixels_[0] * pixels_[1] * 3);

  for (std::int64_t row = 0; row < pixels_[0]; ++row) {
    for (std::int64_t column = 0; column < pixels_[1]; ++column) {
      const Sample sample =
          sample_at(slice, {(static_cast<double>(row) + 0.5) / pixels_per_node_[0] - 0.5,
                            (static_cast<double>(column) + 0.5) / pixels_per_node_[1] - 0.5});
      const bool is_reached = std::isfinite(sample.value);
      blend(row, column, is_reached ? colour_at((sample.value - low) / (high - low)) : unreached_grey, 1);
      const double per_pixel =
          std::hypot(sample.slope[0] / pixels_per_node_[0], sample.slope[1] / pixels_per_node_[1]);
      if (!is_reached || per_pixel == 0) continue;
      const double pixels_off = std::abs(std::remainder(sample.value, interval_)) / per_pixel;
      blend(row, column, ink, 0.8 * (1.1 - pixels_off));
    }
  }
}

ContourMap::Spot ContourMap::to_pixel(Spot spot) const {
  return {(spot[0] + 0.5) * pixels_per_node_[0] - 0.5, (spot[1] + 0.5) * pixels_per_node_[1] - 0.5};
}

void ContourMap::draw_line(Spot from, Spot to) {
  const Spot a = to_pixel(from);
  const Spot b = to_pixel(to);
  const int steps = 1 + static_cast<int>(std::hypot(b[0] - a[0], b[1] - a[1]));
  for (int step = 0; step <= steps; ++step) {
    const double share = static_cast<double>(step) / steps;
    fill_disc({std::lerp(a[0], b[0], share), std::lerp(a[1], b[1], share)}, 0.7, ray_red);
  }
}

void ContourMap::draw_dot(Spot spot) {
  fill_disc(to_pixel(spot), 5.5, ink);
  fill_disc(to_pixel(spot), 4, paper);
}

void ContourMap::fill_disc(Spot centre, double radius, const Colour& colour) {
  const std::int64_t reach = std::lround(radius) + 1;
  for (std::int64_t row = std::lround(centre[0]) - reach; row <= std::lround(centre[0]) + reach; ++row) {
    for (std::int64_t column = std::lround(centre[1]) - reach; column <= std::lround(centre[1]) + reach;
         ++column) {
      const double distance =
          std::hypot(static_cast<double>(row) - centre[0], static_cast<double>(column) - centre[1]);
      blend(row, column, colour, radius + 0.5 - distance);
    }
  }
}

void ContourMap::blend(std::int64_t row, std::int64_t column, const Colour& colour, double share) {
  if (!(share > 0) || row < 0 || row >= pixels_[0] || column < 0 || column >= pixels_[1]) return;
  std::uint8_t* pixel = &samples_[(row * pixels_[1] + column) * 3];
  for (std::size_t i = 0; i < colour.size(); ++i)
    pixel[i] = static_cast<std::uint8_t>(std::lround(std::lerp(pixel[i], colour[i], std::min(share, 1.0))));
}

void ContourMap::write(const formats::Destination& destination) const {
  formats::write_png(destination, pixels_[1], pixels_[0], samples_);
}

}  // namespace kiln::eikonal
