#include "stripe_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiln::test::stripes {
namespace {

using Line = std::vector<double>;
using Columns = std::vector<Line>;
using Orders = std::vector<std::vector<int>>;

int length(const auto& line) { return static_cast<int>(line.size()); }

int reflect(int index, int count) {
  const int phase = (index % (2 * count) + 2 * count) % (2 * count);
  return phase < count ? phase : 2 * count - 1 - phase;
}

Line median_filter(const Line& line, int size) {
  Line result;
  Line window(size);
  for (int i = 0; i < length(line); ++i) {
    for (int k = 0; k < size; ++k) window[k] = line[reflect(i - size / 2 + k, length(line))];
    std::nth_element(window.begin(), window.begin() + size / 2, window.end());
    result.push_back(window[size / 2]);
  }
  return result;
}

/// Ties keep the order that `orders` had. Each sample becomes the median of those of its rank.
Columns sort_and_filter(const Columns& columns, Orders& orders, int size) {
  for (int c = 0; c < length(columns); ++c) {
    std::ranges::stable_sort(orders[c], [&](int a, int b) { return columns[c][a] < columns[c][b]; });
  }
  Columns result = columns;
  Line line(columns.size());
  for (int rank = 0; rank < length(columns[0]); ++rank) {
    for (int c = 0; c < length(columns); ++c) line[c] = columns[c][orders[c][rank]];
    line = median_filter(line, size);
    for (int c = 0; c < length(columns); ++c) result[c][orders[c][rank]] = line[c];
  }
  return result;
}

/// Empty where the profile shows no noise.
std::vector<bool> detect(const Line& profile, double snr) {
  const int count = length(profile);
  Line sorted = profile;
  std::ranges::sort(sorted);
  double n = 0, sx = 0, sy = 0, sxx = 0, sxy = 0;
  for (int i = count / 4; i < count - count / 4 - 1; ++i) {
    n += 1;
    sx += i;
    sy += sorted[i];
    sxx += 1.0 * i * i;
    sxy += i * sorted[i];
  }
  if (n < 2) return {};
  const double slope = (n * sxy - sx * sy) / (n * sxx - sx * sx);
  const double start = (sy - slope * sx) / n;
  const double noise = slope * (count - 1);
  if (noise < 1e-5) return {};
  const double end = start + noise;
  std::vector<bool> flags(count);
  for (int i = 0; i < count; ++i) {
    const bool is_high = std::abs(sorted.back() - end) >= snr * noise && profile[i] > end + snr / 2 * noise;
    const bool is_low = std::abs(start - sorted[0]) >= snr * noise && profile[i] <= start - snr / 2 * noise;
    if (is_high || is_low) flags[std::max(i - 1, 0)] = flags[i] = flags[std::min(i + 1, count - 1)] = true;
  }
  return flags;
}

int remove_dead(Columns& columns, const Method& method) {
  const int count = length(columns);
  Line profile(count);
  for (int c = 0; c < count; ++c) {
    const Line& column = columns[c];
    for (int a = 0; a < length(column); ++a) {
      double sum = 0;
      for (int k = -5; k < 5; ++k) sum += column[reflect(a + k, length(column))];
      profile[c] += std::abs(column[a] - sum / 10);
    }
  }
  const Line background = median_filter(profile, method.large_size);
  for (int c = 0; c < count; ++c) profile[c] /= background[c];
  std::vector<bool> flags = detect(profile, method.snr);
  if (flags.empty()) return 0;
  flags[0] = flags[1] = flags[count - 2] = flags[count - 1] = false;
  const auto dead = static_cast<int>(std::count(flags.begin(), flags.end(), true));
  if (dead >= count / 3) return 0;
  for (int left = 0, right = 1; right < count; ++right) {
    if (flags[right]) continue;
    for (int c = left + 1; c < right; ++c) {
      for (int a = 0; a < length(columns[c]); ++a)
        columns[c][a] = std::lerp(columns[left][a], columns[right][a], 1.0 * (c - left) / (right - left));
    }
    left = right;
  }
  return dead;
}

double trimmed_mean(Line line) {
  std::ranges::sort(line);
  const int dropped = length(line) / 20;
  return std::accumulate(line.begin() + dropped, line.end() - dropped, 0.0) / (length(line) - 2 * dropped);
}

int remove_large(Columns& columns, Orders& orders, const Method& method) {
  const Columns filtered = sort_and_filter(columns, orders, method.large_size);
  Line factors(columns.size());
  for (int c = 0; c < length(columns); ++c) factors[c] = trimmed_mean(columns[c]) / trimmed_mean(filtered[c]);
  const std::vector<bool> flags = detect(factors, method.snr);
  for (int c = 0; c < length(flags); ++c) {
    const double shift = trimmed_mean(filtered[c]) - trimmed_mean(columns[c]);
    const bool is_gain = factors[c] >= 0.5 && factors[c] <= 2;
    for (double& value : columns[c]) value = is_gain ? value / factors[c] : value + shift;
    if (flags[c]) columns[c] = filtered[c];
  }
  return static_cast<int>(std::count(flags.begin(), flags.end(), true));
}

}  // namespace

Destriped reference_destriping(const std::vector<double>& values, int rows, int columns,
                               const Method& method) {
  const int angles = length(values) / rows / columns;
  const auto runs = [&](const char* name) { return method.name == name || method.name == "combined"; };
  Destriped result{values};
  for (int row = 0; row < rows; ++row) {
    const auto at = [&](int a, int c) -> double& { return result.values[(a * rows + row) * columns + c]; };
    Columns sinogram(columns);
    Orders orders(columns);
    for (int c = 0; c < columns; ++c) {
      for (int a = 0; a < angles; ++a) {
        sinogram[c].push_back(at(a, c));
        orders[c].push_back(a);
      }
    }
    if (runs("dead")) result.dead_columns += remove_dead(sinogram, method);
    if (runs("large")) result.large_columns += remove_large(sinogram, orders, method);
    if (runs("sorting")) sinogram = sort_and_filter(sinogram, orders, method.size);
    for (int c = 0; c < columns; ++c) {
      for (int a = 0; a < angles; ++a) at(a, c) = sinogram[c][a];
    }
  }
  return result;
}

}  // namespace kiln::test::stripes
