#include "center/full_turn.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "common/overlap.hpp"

namespace kiln::tomo {
namespace {

bool is_lost(float sample) { return !(std::abs(sample) <= 1e30F); }

/// Of those that are not lost; 0 if there are none.
double median_of(std::vector<float> values) {
  std::erase_if(values, is_lost);
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// In runs of a fixed length, which the compiler turns into vector instructions.
void add_scaled(std::span<float> sums, const float* terms, float factor) {
  constexpr std::size_t run = 8;
  std::size_t first = 0;
  for (; first + run <= sums.size(); first += run) {
    std::array<float, run> scaled{};
    for (std::size_t i = 0; i < run; ++i) scaled[i] = factor * terms[first + i];
    for (std::size_t i = 0; i < run; ++i) sums[first + i] += scaled[i];
  }
  for (; first < sums.size(); ++first) sums[first] += factor * terms[first];
}

double tolerated_asymmetry(const std::vector<float>& profile) {
  // Columns this far apart share no sample of the median that the resampling takes.
  constexpr std::int64_t apart = 5;
  std::vector<float> roughness;
  float lowest = INFINITY;
  float highest = -INFINITY;
  for (std::int64_t column = apart; column + apart < std::ssize(profile); ++column) {
    roughness.push_back(std::abs(profile[column] - (profile[column - apart] + profile[column + apart]) / 2));
    lowest = std::fmin(lowest, profile[column]);
    highest = std::fmax(highest, profile[column]);
  }
  return 3 * median_of(roughness) + 0.05 * (highest - lowest);
}

}  // namespace

FullTurn::FullTurn(std::vector<float> samples, std::int64_t columns)
    : columns_(columns), moving_(std::move(samples)), profile_(columns) {
  std::vector<double> sums(columns);
  std::vector<double> counts(columns);
  for (std::int64_t line = 0; line < std::ssize(moving_); line += columns) {
    for (std::int64_t column = 0; column < columns; ++column) {
      if (is_lost(moving_[line + column])) continue;
      sums[column] += moving_[line + column];
      ++counts[column];
    }
  }
  for (std::int64_t column = 0; column < columns; ++column) {
    profile_[column] = counts[column] > 0 ? static_cast<float>(sums[column] / counts[column]) : NAN;
    largest_ = std::fmax(largest_, std::abs(profile_[column]));
  }
  tolerated_asymmetry_ = tolerated_asymmetry(profile_);
  for (std::int64_t line = 0; line < std::ssize(moving_); line += columns) {
    for (std::int64_t column = 0; column < columns; ++column) {
      float& sample = moving_[line + column];
      sample = is_lost(sample) ? 0 : sample - profile_[column];
    }
  }
}

std::vector<float> FullTurn::features(const Scale& scale) const {
  const auto [pool, sigma, of_values] = scale;
  const std::int64_t reach = scale.margin();
  const std::int64_t width = columns_ - 2 * reach;
  const std::int64_t lines = std::ssize(moving_) / columns_ / pool;
  std::vector<float> result(lines * width);
  std::vector<float> pooled(columns_);
  for (std::int64_t line = 0; line < lines; ++line) {
    std::ranges::fill(pooled, 0);
    for (std::int64_t i = line * pool; i < (line + 1) * pool; ++i)
      add_scaled(pooled, &moving_[i * columns_], 1);
    const double sign = 2 * line < lines ? 1 : -1;
    for (std::int64_t distance = -reach; distance <= reach; ++distance) {
      const double x = static_cast<double>(distance) / sigma;
      const double tap =
          (of_values ? sign : x) * std::exp(-0.5 * x * x) / (sigma * static_cast<double>(pool));
      add_scaled(std::span(result).subspan(line * width, width), &pooled[reach + distance],
                 static_cast<float>(tap));
    }
  }
  return result;
}

bool FullTurn::mirrors_about(double center) const {
  const std::int64_t doubled = std::llround(2 * center);
  std::vector<float> differences;
  for (std::int64_t column = std::max<std::int64_t>(0, doubled - (columns_ - 1)); 2 * column < doubled;
       ++column) {
    differences.push_back(std::abs(profile_[column] - profile_[doubled - column]));
  }
  return median_of(differences) <= tolerated_asymmetry_;
}

bool FullTurn::has_matter_about(double center) const {
  const auto median_at = [&](bool is_left, double width) {
    const auto count = std::clamp<std::int64_t>(std::llround(width), 1, columns_);
    const auto first = is_left ? profile_.begin() : profile_.end() - count;
    return median_of({first, first + count});
  };
  const Overlap overlap(center, columns_);
  const double far_edge = median_at(!overlap.is_left, static_cast<double>(columns_) / 16);
  return median_at(overlap.is_left, overlap.columns) > far_edge + tolerated_asymmetry_;
}

}  // namespace kiln::tomo
