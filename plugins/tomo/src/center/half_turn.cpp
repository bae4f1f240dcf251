#include "center/half_turn.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/array.hpp>
#include <map>
#include <numbers>
#include <utility>

namespace kiln::tomo {
namespace {

using std::numbers::pi;

/// Angles closer than this are the same, whatever rounding a file gave them.
constexpr double same_angle = 1e-5;

/// Adds `weight` times the interpolant at `angle` to `taps`, which are keyed by position in the turn.
void add_sample(const std::vector<TurnEntry>& turn, double angle, double weight,
                std::map<std::int64_t, double>& taps) {
  const std::int64_t after = std::ranges::upper_bound(turn, angle, {}, &TurnEntry::angle) - turn.begin();
  if (after == 0 || after == std::ssize(turn)) {
    taps[std::max<std::int64_t>(after - 1, 0)] += weight;
    return;
  }
  const double fraction = (angle - turn[after - 1].angle) / (turn[after].angle - turn[after - 1].angle);
  taps[after - 1] += weight * (1 - fraction);
  taps[after] += weight * fraction;
}

HalfTurn resample_from(const std::vector<TurnEntry>& turn, double start, double step,
                       std::int64_t samples_per_bin, std::int64_t bins) {
  HalfTurn result{.first_taps = {0}, .sources = {}, .weights = {}};
  for (std::int64_t bin = 0; bin < bins; ++bin) {
    std::map<std::int64_t, double> taps;
    for (std::int64_t i = bin * samples_per_bin; i < (bin + 1) * samples_per_bin; ++i) {
      add_sample(turn, start + step * i, 1.0 / samples_per_bin, taps);
    }
    for (const auto& [position, weight] : taps) {
      if (weight * samples_per_bin < 1e-3) continue;
      result.sources.push_back(turn[position].index);
      result.weights.push_back(static_cast<float>(weight));
    }
    result.first_taps.push_back(static_cast<int>(result.sources.size()));
  }
  return result;
}

}  // namespace

std::vector<TurnEntry> sort_into_turn(const std::vector<double>& angles) {
  const double lowest = std::ranges::min(angles);
  std::vector<TurnEntry> turn;
  turn.reserve(angles.size());
  for (const double angle : angles) {
    turn.push_back({std::fmod(angle - lowest, 2 * pi), static_cast<int>(turn.size())});
  }
  std::ranges::stable_sort(turn, {}, &TurnEntry::angle);

  // A scan from 270 through 0 to 90 degrees has its gap in the middle.
  double widest = std::max(2 * pi - turn.back().angle, pi / 18);
  double start = 0;
  for (std::size_t i = 1; i < turn.size(); ++i) {
    const double gap = turn[i].angle - turn[i - 1].angle;
    if (gap > widest + same_angle) {
      widest = gap;
      start = turn[i].angle;
    }
  }
  for (TurnEntry& projection : turn) projection.angle -= projection.angle < start ? start - 2 * pi : start;
  std::ranges::stable_sort(turn, {}, &TurnEntry::angle);
  return turn;
}

std::int64_t half_turn_count(const std::vector<TurnEntry>& turn) {
  return std::ranges::count_if(turn, [](const TurnEntry& each) { return each.angle < pi - same_angle; });
}

double missing_angle(const std::vector<TurnEntry>& turn) {
  int steps = 0;
  for (std::size_t i = 1; i < turn.size(); ++i) steps += turn[i].angle - turn[i - 1].angle > same_angle;
  const double span = turn.back().angle;
  return std::max(0.0, pi - span - span / std::max(steps, 1));
}

std::vector<std::vector<TurnEntry>> turns_to_search(const std::vector<TurnEntry>& turn) {
  std::vector<std::vector<TurnEntry>> turns = {turn};
  const std::int64_t count = half_turn_count(turn);
  const double spare = turn.back().angle - turn[count - 1].angle;
  if (spare < pi / 4) return turns;
  for (const double start : {spare / 2, spare}) {
    std::vector<TurnEntry> rest(std::ranges::upper_bound(turn, start + same_angle, {}, &TurnEntry::angle) - 1,
                                turn.end());
    const double origin = rest.front().angle;
    for (TurnEntry& projection : rest) projection.angle -= origin;
    if (origin > 0 && 20 * half_turn_count(rest) >= 19 * count) turns.push_back(std::move(rest));
  }
  return turns;
}

HalfTurn resample_half_turn(const std::vector<TurnEntry>& turn, std::int64_t bins) {
  const std::int64_t samples_per_bin = ceil_div(half_turn_count(turn), bins);
  const double step = pi / static_cast<double>(bins * samples_per_bin);
  // Where the scan falls short, both ends are extended alike.
  const double start = std::min(0.0, (turn.back().angle - (pi - step)) / 2);
  return resample_from(turn, start, step, samples_per_bin, bins);
}

HalfTurn resample_full_turn(std::vector<TurnEntry> turn, std::int64_t bins) {
  const std::int64_t samples_per_bin = ceil_div(std::ssize(turn), bins);
  turn.push_back({2 * pi, turn.front().index});
  return resample_from(turn, 0, 2 * pi / static_cast<double>(bins * samples_per_bin), samples_per_bin, bins);
}

}  // namespace kiln::tomo
