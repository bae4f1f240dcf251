#include "filter/fused_tables.hpp"

#include <numbers>

namespace kiln::tomo {
namespace {

/// The frequency that decimation leaves at `position`: its digits to the base `points`, reversed.
std::int64_t frequency_at(std::int64_t position, std::int64_t length, std::int64_t points) {
  if (length <= points) return position;
  const std::int64_t stride = length / points;
  return position / stride + points * frequency_at(position % stride, stride, points);
}

}  // namespace

std::vector<std::complex<float>> stage_twiddles(std::int64_t length, std::int64_t points) {
  std::vector<std::complex<float>> twiddles;
  for (std::int64_t stride = length / points; stride > 1; stride /= points) {
    for (std::int64_t k = 0; k < points; ++k) {
      for (std::int64_t j = 0; j < stride; ++j) {
        twiddles.emplace_back(std::polar(1.0, -2 * std::numbers::pi * (k * j) / (stride * points)));
      }
    }
  }
  return twiddles;
}

std::vector<float> in_thread_order(const std::vector<float>& response, std::int64_t points) {
  const std::int64_t length = std::ssize(response);
  std::vector<float> ordered;
  ordered.reserve(length);
  for (std::int64_t first = 0; first < points; first += 4) {
    for (std::int64_t thread = 0; thread < length / points; ++thread) {
      for (std::int64_t k = first; k < first + 4; ++k) {
        ordered.push_back(response[frequency_at(thread * points + k, length, points)]);
      }
    }
  }
  return ordered;
}

}  // namespace kiln::tomo
