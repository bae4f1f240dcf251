#include "center/overlap_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <kiln/sizes.hpp>
#include <numbers>
#include <utility>

#include "backproject/weighting.hpp"
#include "common/axes.hpp"
#include "common/units.hpp"

namespace kiln::tomo {
namespace overlap {

constexpr std::int64_t lines_per_sector = 6;
constexpr std::int64_t most_sectors = 30;
constexpr std::int64_t fewest_angles = 32;
constexpr std::int64_t fewest_columns = 16;

/// The coarser scales bring a faint object out of the noise, but need a wider overlap.
constexpr std::array<FullTurn::Scale, 4> slope_scales = {{{2, 1.5}, {3, 4}, {6, 10}, {6, 25}}};
constexpr FullTurn::Scale value_scale = {6, 1.5, true};

/// Agreements, out of 1: above the first a match is sure, and below the second it is not worth giving.
constexpr double sure_agreement = 0.85;
constexpr double least_agreement = 0.4;
/// The same for standard errors, in pixels.
constexpr double sure_error = 0.35;
constexpr double largest_error = 2;
/// An agreement that needs no support from the profile.
constexpr double full_agreement = 0.95;
/// A match of values with less than this yields to the profile.
constexpr double fair_agreement = 0.8;
/// The most of a match of slopes that may be mere sway.
constexpr double most_sway = 0.75;
/// How many standard deviations a match must lie above what noise gives.
constexpr double significance = 6;

struct Match {
  float left;  ///< The energy that does not cancel.
  float energy;
};

/// For each sector and each doubled centre, counted in the columns of the features.
struct Matches {
  std::int64_t sectors = 0;
  std::int64_t columns = 0;
  std::vector<Match> table = std::vector<Match>(sectors * (2 * columns - 1));

  [[nodiscard]] const Match& at(std::int64_t sector, std::int64_t index) const {
    return table[sector * (2 * columns - 1) + index];
  }
  /// The columns that both half turns see.
  [[nodiscard]] double width(std::int64_t index) const {
    return static_cast<double>(columns - std::abs(index - (columns - 1)));
  }
  [[nodiscard]] double sum(float Match::*part, std::int64_t index) const {
    double total = 0;
    for (std::int64_t sector = 0; sector < sectors; ++sector) total += at(sector, index).*part;
    return total;
  }
  /// Noise adds the same to this at any centre, and so does not pull its minimum aside.
  [[nodiscard]] double mismatch(std::int64_t index) const { return sum(&Match::left, index) / width(index); }
};

struct Minimum {
  double index = 0;
  double error = 0;
};

/// Descends to the least mismatch and fits a parabola. What each sector would move it by gives the error.
std::optional<Minimum> minimum_near(const Matches& matches, std::int64_t index, Range allowed) {
  while (index > allowed.begin && matches.mismatch(index - 1) < matches.mismatch(index)) --index;
  while (index + 1 < allowed.end && matches.mismatch(index + 1) < matches.mismatch(index)) ++index;
  if (index == allowed.begin || index + 1 == allowed.end) return std::nullopt;
  const double bend = matches.mismatch(index - 1) + matches.mismatch(index + 1) - 2 * matches.mismatch(index);
  if (!(bend > 0)) return std::nullopt;
  const double shift = (matches.mismatch(index - 1) - matches.mismatch(index + 1)) / (2 * bend);
  double squares = 0;
  for (std::int64_t sector = 0; sector < matches.sectors; ++sector) {
    const auto part = [&](int i) { return matches.at(sector, index + i).left / matches.width(index + i); };
    squares += std::pow((part(1) - part(-1)) / 2 + shift * (part(-1) + part(1) - 2 * part(0)), 2);
  }
  return Minimum{static_cast<double>(index) + shift, std::sqrt(squares) / bend};
}

/// The energy of the features that goes up and down once in a turn, summed over the columns before each.
std::vector<double> cumulative_sway(const std::vector<float>& features, std::int64_t columns) {
  const std::int64_t lines = std::ssize(features) / columns;
  std::vector<std::complex<double>> waves(columns);
  for (std::int64_t line = 0; line < lines; ++line) {
    const auto phase =
        std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(line) / static_cast<double>(lines));
    for (std::int64_t column = 0; column < columns; ++column)
      waves[column] += phase * double{features[line * columns + column]};
  }
  std::vector<double> sums(columns + 1);
  for (std::int64_t column = 0; column < columns; ++column)
    sums[column + 1] = sums[column] + 2 * std::norm(waves[column]) / static_cast<double>(lines);
  return sums;
}

void check_scan(const Step& step, const ArraySpec& sinogram) {
  const auto refuse_search = [&](const std::string& cause) {
    step.refuse_param("half_acquisition",
                      fmt::format("cannot find the overlap: {}; give `center` as a number", cause));
  };
  const Axis& angles = sinogram.axes[angle_axis];
  const std::int64_t columns = sinogram.axes[column_axis].size;
  if (angles.coordinates.empty()) refuse_search("the sinogram has no angles");
  if (angles.size < fewest_angles || columns < fewest_columns) {
    refuse_search(fmt::format("the scan has {} angles and {} columns, and the search needs {} and {}",
                              angles.size, columns, fewest_angles, fewest_columns));
  }
  const double gap = widest_gap(radians_of(sinogram), 2 * std::numbers::pi) / degree;
  if (gap > 20)
    refuse_search(fmt::format("the scan covers {:.1f} degrees, and the search needs 360", 360 - gap));
}

std::int64_t sample_count(const OverlapSearch::Setup& setup) {
  return 2 * setup.sectors * lines_per_sector * setup.columns;
}

}  // namespace overlap

OverlapSearch::Setup OverlapSearch::declare(Step& step, const ArraySpec& sinogram) {
  overlap::check_scan(step, sinogram);
  const Axis& angles = sinogram.axes[angle_axis];
  const std::int64_t columns = sinogram.axes[column_axis].size;
  const std::int64_t sectors = std::min(overlap::most_sectors, angles.size / (2 * overlap::lines_per_sector));
  const auto [lowest, highest] = search_range(step, columns, 0);
  step.use("center_resample");
  step.use("center_overlap");
  return {.columns = columns,
          .sectors = sectors,
          .taps = resample_full_turn(sort_into_turn(radians_of(sinogram)),
                                     2 * sectors * overlap::lines_per_sector),
          .lowest = lowest,
          .highest = highest,
          // Rows are back-projected together only if their centres have one fraction.
          .step = step.param("center") == "per_row" ? step.param("search_step").as_number() : 0.01};
}

std::size_t OverlapSearch::scratch_bytes(const Setup& setup) {
  return buffer_bytes(setup.taps.first_taps) + buffer_bytes(setup.taps.sources) +
         buffer_bytes(setup.taps.weights) + buffer_bytes<float>(overlap::sample_count(setup)) +
         buffer_bytes<overlap::Match>(2 * setup.sectors * setup.columns);
}

OverlapSearch::OverlapSearch(Context& context, Setup setup)
    : context_(context),
      setup_(std::move(setup)),
      first_taps_(context.upload(setup_.taps.first_taps)),
      sources_(context.upload(setup_.taps.sources)),
      weights_(context.upload(setup_.taps.weights)),
      lines_(context.allocate(buffer_bytes<float>(overlap::sample_count(setup_)))),
      matches_(context.allocate(buffer_bytes<overlap::Match>(2 * setup_.sectors * setup_.columns))) {}

OverlapSearch::Result OverlapSearch::find(const ArrayView& sinogram, std::int64_t row) {
  Result result = search(resample(sinogram, row));
  const double per_column = 1 / setup_.step;
  result.center = std::round(result.center * per_column) / per_column;
  return result;
}

FullTurn OverlapSearch::resample(const ArrayView& sinogram, std::int64_t row) {
  std::vector<float> samples(overlap::sample_count(setup_));
  context_.launch("center_resample", {{"sinogram", sinogram.as<float>() + row * setup_.columns},
                                      {"angle_stride", sinogram.shape[row_axis] * setup_.columns},
                                      {"first_taps", first_taps_},
                                      {"sources", sources_},
                                      {"weights", weights_},
                                      {"half_turn", lines_},
                                      {"bins", static_cast<int>(std::ssize(samples) / setup_.columns)},
                                      {"width", static_cast<int>(setup_.columns)}});
  context_.download(samples.data(), lines_.data(), samples.size() * sizeof(float));
  return {std::move(samples), setup_.columns};
}

OverlapSearch::Result OverlapSearch::search(const FullTurn& turn) {
  using Outcome = CenterSearch::Outcome;
  std::optional<Estimate> best = search_slopes(turn);
  if (best && best->agreement >= overlap::sure_agreement && best->error <= overlap::sure_error) {
    return {Outcome::found, best->center};
  }
  const std::optional<Estimate> of_values = search_at_scale(turn, overlap::value_scale);
  const bool takes_values =
      of_values && turn.has_matter_about(of_values->center) && (!best || of_values->error < best->error);
  if (takes_values) best = of_values;
  if (best && best->agreement < overlap::least_agreement) best.reset();
  if (best && (!takes_values || best->agreement >= overlap::fair_agreement))
    return {Outcome::uncertain, best->center};

  // An object that is round about the axis does not move, but its profile is symmetric.
  const auto match = match_mirrored({turn.profile(), turn.profile()}, setup_.lowest, setup_.highest);
  if (match && turn.has_matter_about(match->center)) return {Outcome::uncertain, match->center};
  return best ? Result{Outcome::uncertain, best->center} : Result{Outcome::featureless};
}

// The clearest match says where the centre is, and the sharpest of those that confirm it, exactly where.
std::optional<OverlapSearch::Estimate> OverlapSearch::search_slopes(const FullTurn& turn) {
  std::vector<Estimate> estimates;
  for (const FullTurn::Scale& scale : overlap::slope_scales) {
    if (const auto estimate = search_at_scale(turn, scale)) estimates.push_back(*estimate);
  }
  if (estimates.empty()) return std::nullopt;
  const Estimate clearest = std::ranges::max(estimates, {}, &Estimate::agreement);
  Estimate sharpest = clearest;
  for (const Estimate& each : estimates) {
    const bool confirms = std::abs(each.center - clearest.center) <= 0.5 + 3 * clearest.error;
    if (confirms && each.error < sharpest.error) sharpest = {each.center, clearest.agreement, each.error};
  }
  return sharpest;
}

std::optional<OverlapSearch::Estimate> OverlapSearch::search_at_scale(const FullTurn& turn,
                                                                      const FullTurn::Scale& scale) {
  const std::int64_t margin = scale.margin();
  const std::int64_t lines_per_sector = overlap::lines_per_sector / scale.pool;
  const std::int64_t columns = setup_.columns - 2 * margin;
  const Range allowed{
      std::max<std::int64_t>(0, std::llround(2 * setup_.lowest) - 2 * margin),
      std::min<std::int64_t>(2 * columns - 1, std::llround(2 * setup_.highest) - 2 * margin + 1)};
  if (allowed.size() < 3) return std::nullopt;

  const std::vector<float> features = turn.features(scale);
  context_.upload(lines_.data(), features.data(), features.size() * sizeof(float));
  context_.launch("center_overlap", {{"features", lines_},
                                     {"matches", matches_},
                                     {"sectors", setup_.sectors},
                                     {"lines_per_sector", static_cast<int>(lines_per_sector)},
                                     {"width", static_cast<int>(columns)}});
  overlap::Matches matches{.sectors = setup_.sectors, .columns = columns};
  context_.download(matches.table.data(), matches_.data(), matches.table.size() * sizeof(overlap::Match));

  const auto center_at = [&](double index) { return index / 2 + static_cast<double>(margin); };
  const std::int64_t lines = setup_.sectors * lines_per_sector;
  const std::vector<double> sway = overlap::cumulative_sway(features, columns);
  std::int64_t best = -1;
  double best_score = 0;
  double best_agreement = 0;
  for (std::int64_t index = allowed.begin; index < allowed.end; ++index) {
    const double samples = static_cast<double>(lines) * matches.width(index);
    const double floor = samples * std::pow(turn.rounding(), 2);
    const double energy = matches.sum(&overlap::Match::energy, index) + floor;
    const double agreement = 1 - (matches.sum(&overlap::Match::left, index) + floor) / energy;
    // Of noise alone. The smoothing makes one sample of several columns.
    const double deviation = std::sqrt((2 * scale.sigma + 2) / samples);
    const double score = agreement - 2 * deviation * (1 - agreement);
    if (matches.width(index) < 2 * scale.sigma || !(agreement > overlap::significance * deviation) ||
        score <= best_score)
      continue;
    // The slopes of a smooth object that sways to and fro mirror each other about almost any column.
    const std::int64_t first = std::max<std::int64_t>(0, index - (columns - 1));
    if (!scale.of_values && sway[index - first + 1] - sway[first] > overlap::most_sway * agreement * energy)
      continue;
    // The rim of a round object can look somewhat like its own mirror image.
    if (agreement < overlap::full_agreement && !turn.mirrors_about(center_at(static_cast<double>(index))))
      continue;
    best = index;
    best_score = score;
    best_agreement = agreement;
  }
  const auto minimum = best < 0 ? std::nullopt : overlap::minimum_near(matches, best, allowed);
  if (!minimum || minimum->error / 2 > overlap::largest_error) return std::nullopt;
  return Estimate{center_at(minimum->index), best_agreement, minimum->error / 2};
}

}  // namespace kiln::tomo
