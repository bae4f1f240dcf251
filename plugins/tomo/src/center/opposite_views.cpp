#include "center/opposite_views.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace kiln::tomo {
namespace {

/// The share of the views' variance that may differ between them.
constexpr double max_mismatch = 0.1;
/// Columns that the median before the search makes into one independent sample.
constexpr double columns_per_sample = 3;
/// The standard error, in pixels, above which a centre is not worth giving.
constexpr double max_error = 1;

/// The views, one mirrored about `index / 2`, over the columns that both cover.
struct SharedColumns {
  double columns = 0;
  double difference = 0;  ///< The variance of their difference, so that a drift of the beam does not count.
  double variance = 0;    ///< The sum of their own variances.

  [[nodiscard]] double mismatch() const { return variance > 0 ? difference / variance : 1; }
  /// A mismatch that noise stays above.
  [[nodiscard]] double chance() const { return 0.5 * std::exp(-18 * columns_per_sample / columns); }
};

SharedColumns overlap_at(const OppositeViews& views, std::int64_t index, std::int64_t margin) {
  const std::int64_t first = std::max(margin, index - (std::ssize(views.front) - 1 - margin));
  const std::int64_t count = index - 2 * first + 1;
  if (count < 2) return {};
  double sum_p = 0;
  double sum_q = 0;
  double squares = 0;
  double products = 0;
  // Taken from the first samples, so that a constant has no variance at all.
  for (std::int64_t column = first; column <= index - first; ++column) {
    const double p = views.front[column] - views.front[first];
    const double q = views.back[index - column] - views.back[first];
    sum_p += p;
    sum_q += q;
    squares += p * p + q * q;
    products += p * q;
  }
  const auto n = static_cast<double>(count);
  const double variance = squares / n - (sum_p * sum_p + sum_q * sum_q) / (n * n);
  return {n, std::max(0.0, variance - 2 * (products / n - sum_p * sum_q / (n * n))), variance};
}

/// Each takes the value of the nearest good sample on its left, or else on its right.
void fill_lost_samples(std::vector<float>& view) {
  const auto good = std::ranges::find_if(view, [](float value) { return !std::isnan(value); });
  float last = good == view.end() ? 0 : *good;
  for (float& value : view) last = value = std::isnan(value) ? last : value;
}

/// Leaves `radius` columns at either end as they are.
std::vector<float> smoothed(const std::vector<float>& view, double sigma, std::int64_t radius) {
  std::vector<float> result = view;
  std::vector<double> taps;
  for (std::int64_t i = -radius; i <= radius; ++i) taps.push_back(std::exp(-0.5 * i * i / (sigma * sigma)));
  for (std::int64_t column = radius; column + radius < std::ssize(view); ++column) {
    double sum = 0;
    for (std::int64_t i = 0; i <= 2 * radius; ++i) sum += taps[i] * view[column - radius + i];
    result[column] = static_cast<float>(sum);
  }
  return result;
}

/// Descends from `index` to the least difference of the smoothed views, whose curvature gives the error.
std::optional<MirrorMatch> descend(const OppositeViews& views, std::int64_t index, std::int64_t first,
                                   std::int64_t last) {
  const double sigma = std::max(1.0, static_cast<double>(views.front.size()) / 100);
  const auto radius = static_cast<std::int64_t>(2.5 * sigma);
  const OppositeViews smooth{smoothed(views.front, sigma, radius), smoothed(views.back, sigma, radius)};
  const auto difference = [&](std::int64_t i) { return overlap_at(smooth, i, radius).difference; };
  while (index > first && difference(index - 1) < difference(index)) --index;
  while (index < last && difference(index + 1) < difference(index)) ++index;
  if (index == first || index == last) return std::nullopt;

  const SharedColumns best = overlap_at(smooth, index, radius);
  const double before = difference(index - 1);
  const double after = difference(index + 1);
  const double bend = before + after - 2 * best.difference;  // Over steps of half a pixel.
  const double samples = best.columns / (2 * std::sqrt(std::numbers::pi) * sigma + columns_per_sample);
  const double error = std::sqrt(best.difference / (2 * bend * samples));
  if (!(error < max_error)) return std::nullopt;
  return MirrorMatch{(static_cast<double>(index) + (before - after) / (2 * bend)) / 2, error};
}

}  // namespace

std::optional<MirrorMatch> match_mirrored(OppositeViews views, double lowest, double highest) {
  fill_lost_samples(views.front);
  fill_lost_samples(views.back);
  const auto first = static_cast<std::int64_t>(std::ceil(2 * lowest));
  const auto last = static_cast<std::int64_t>(2 * highest);
  std::optional<std::int64_t> best;
  double least = max_mismatch;
  for (std::int64_t index = first; index <= last; ++index) {
    const SharedColumns overlap = overlap_at(views, index, 0);
    if (overlap.mismatch() >= least || overlap.mismatch() >= overlap.chance()) continue;
    least = overlap.mismatch();
    best = index;
  }
  return best ? descend(views, *best, first, last) : std::nullopt;
}

}  // namespace kiln::tomo
