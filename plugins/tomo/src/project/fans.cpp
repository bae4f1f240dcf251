#include "project/fans.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/array.hpp>
#include <limits>

#include "backproject/geometry.hpp"

namespace kiln::tomo {
namespace {

using ::tomo::Fan;
using ::tomo::stage_lines;
using ::tomo::View;

/// Below this many lines, a tile would spend longer on its sums than a smaller fan wastes.
constexpr int shortest_strip = 32;

/// The extremes among the views of a fan.
struct Spread {
  double least_along = 1;
  double most_along = 0;
  double least_slope = 1;
  double most_slope = -1;

  [[nodiscard]] Spread with(const View& view) const {
    const double slope = -view.across / view.along;
    return {std::min(least_along, std::abs(view.along)), std::max(most_along, std::abs(view.along)),
            std::min(least_slope, slope), std::max(most_slope, slope)};
  }

  /// The most lines over which the rays stay within the tile's pixels.
  [[nodiscard]] int longest_strip(const TileShape& tile) const {
    if (tile.pixels == 0) return std::numeric_limits<int>::max() / 2;
    // A bin's reach on either side, a pixel for the lines' shifts, one for whole pairs, and a little for
    // rounding.
    const double spare = tile.pixels - (tile.bins + 2) / least_along - 2.01;
    const double lines = 2 * spare / std::max(most_slope - least_slope, 1e-9);
    return static_cast<int>(std::min<double>(lines, tile.lines)) / stage_lines * stage_lines;
  }
};

struct GrowingFan {
  int first;
  int count;
  bool crosses_rows;
  Spread spread;
};

std::vector<GrowingFan> gather_fans(const std::vector<double>& radians, const TileShape& tile,
                                    std::vector<View>& views) {
  std::vector<GrowingFan> fans;
  for (const ::tomo::Projection& angle : make_projection_table(radians, Weighting::uniform).projections) {
    if (angle.source < 0) break;
    const bool crosses_rows = std::abs(angle.cosine) >= std::abs(angle.sine);
    const View view = crosses_rows ? View{angle.cosine, -angle.sine, angle.source}
                                   : View{-angle.sine, angle.cosine, angle.source};
    const bool joins = !fans.empty() && fans.back().count < tile.views &&
                       fans.back().crosses_rows == crosses_rows && views.back().along * view.along > 0 &&
                       fans.back().spread.with(view).longest_strip(tile) >= shortest_strip;
    if (!joins) fans.push_back({static_cast<int>(views.size()), 0, crosses_rows, {}});
    ++fans.back().count;
    fans.back().spread = fans.back().spread.with(view);
    views.push_back(view);
  }
  return fans;
}

}  // namespace

FanTable make_fan_table(const std::vector<double>& radians, int size, const TileShape& tile) {
  FanTable table;
  for (const auto& [first, count, crosses_rows, spread] : gather_fans(radians, tile, table.views)) {
    const std::int64_t strips = ceil_div(size, spread.longest_strip(tile));
    const int lines = static_cast<int>(round_up(ceil_div(size, strips), stage_lines));
    // A little short, so that no rounding gives a tile one bin too many.
    const double step = tile.bins / spread.most_along * (1 - 1e-9);
    table.fans.push_back({.tile_step = std::copysign(step, table.views[first].along),
                          .slope = static_cast<float>((spread.least_slope + spread.most_slope) / 2),
                          .first = first,
                          .count = count,
                          .strip_lines = lines,
                          .crosses_rows = crosses_rows});
    // Rays that miss the slice on a strip's middle line may enter it before the strip ends.
    const double reach = (size + lines * std::max(-spread.least_slope, spread.most_slope)) / 2 + 2;
    table.tiles = std::max(table.tiles, 2 * static_cast<int>(std::ceil(reach / step)));
  }

  const auto strips_of = [=](const Fan& fan) { return ceil_div(size, fan.strip_lines); };
  std::ranges::stable_sort(table.fans, std::ranges::greater(), strips_of);
  for (int strip = 0; strip < strips_of(table.fans[0]); ++strip) {
    const auto fans =
        std::ranges::count_if(table.fans, [&](const Fan& fan) { return strips_of(fan) > strip; });
    table.fans_in_strip.push_back(static_cast<int>(fans));
  }
  return table;
}

}  // namespace kiln::tomo
