#include "tune/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::tune {

double median(std::vector<double> samples) {
  if (samples.empty()) return 0;
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

double spread(const std::vector<double>& samples) {
  constexpr double deviations_per_mad = 1.4826;
  const double middle = median(samples);
  std::vector<double> deviations = samples;
  for (double& value : deviations) value = std::abs(value - middle);
  return deviations_per_mad * median(deviations);
}

bool is_tie(const std::vector<double>& a, const std::vector<double>& b, double margin) {
  return std::abs(median(a) - median(b)) <= margin + spread(a) + spread(b);
}

// Mann and Whitney's test, in its normal approximation.
bool is_clearly_lower(const std::vector<double>& a, const std::vector<double>& b, double margin) {
  constexpr double critical_deviations = 2.576;
  double wins = 0;
  for (const double mine : a) {
    for (const double other : b) wins += mine < other ? 1 : mine == other ? 0.5 : 0;
  }
  const auto pairs = static_cast<double>(a.size() * b.size());
  const double deviation = std::sqrt(pairs * static_cast<double>(a.size() + b.size() + 1) / 12);
  if (wins - pairs / 2 <= critical_deviations * deviation) return false;
  return !is_tie(a, b, margin) || std::ranges::max(a) + margin < std::ranges::min(b);
}

}  // namespace kiln::tune
