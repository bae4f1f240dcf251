// Picks one half turn out of a scan's angles.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln::tomo {

struct TurnEntry {
  double angle = 0;  ///< In radians from the start of the turn.
  int index = 0;     ///< In the scan.
};

/// The projections in the order of one turn. It starts at the lowest angle, or after a wide gap.
std::vector<TurnEntry> sort_into_turn(const std::vector<double>& angles);

/// How many projections lie in the first half of `turn`.
std::int64_t half_turn_count(const std::vector<TurnEntry>& turn);

/// The angle, in radians, that `turn` lacks of being a half turn. The last projection covers one step.
double missing_angle(const std::vector<TurnEntry>& turn);

/// `turn` and, if it is long enough to hold other half turns as complete as its first, what follows the
/// start of each of up to two more.
std::vector<std::vector<TurnEntry>> turns_to_search(const std::vector<TurnEntry>& turn);

/// A sparse matrix from a scan's projections to bins of equal angle over 180 degrees.
struct HalfTurn {
  std::vector<int> first_taps;  ///< For each bin, and one for the end.
  std::vector<int> sources;
  std::vector<float> weights;
};

/// Each bin averages the linear interpolant of the projections, so steps may be uneven.
HalfTurn resample_half_turn(const std::vector<TurnEntry>& turn, std::int64_t bins);
/// The same over 360 degrees, so that bins half their count apart are opposite.
HalfTurn resample_full_turn(std::vector<TurnEntry> turn, std::int64_t bins);

}  // namespace kiln::tomo
