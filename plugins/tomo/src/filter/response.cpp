#include "filter/response.hpp"

#include <bit>
#include <cmath>
#include <kiln/error.hpp>
#include <numbers>

namespace kiln::tomo {
namespace {

using std::numbers::pi;

/// `frequency` is in cycles per pixel, from 0 to 1/2.
double window_gain(Window window, double frequency) {
  switch (window) {
    case Window::shepp_logan:
      return frequency == 0 ? 1 : std::sin(pi * frequency) / (pi * frequency);
    case Window::cosine:
      return std::cos(pi * frequency);
    case Window::hamming:
      return 0.54 + 0.46 * std::cos(2 * pi * frequency);
    case Window::hann:
      return 0.5 + 0.5 * std::cos(2 * pi * frequency);
    case Window::none:
      break;
  }
  return 1;
}

}  // namespace

Window window_named(std::string_view name) {
  if (name == "ramp") return Window::none;
  if (name == "shepp-logan" || name == "shepp_logan") return Window::shepp_logan;
  if (name == "cosine") return Window::cosine;
  if (name == "hamming") return Window::hamming;
  if (name == "hann") return Window::hann;
  refuse("there is no filter '{}'", name);
}

std::int64_t padded_length(std::int64_t columns) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * columns)));
}

// The DFT of the band-limited ramp's taps. Sampling |frequency| would zero the mean and offset the grey
// values.
std::vector<double> filter_response(Window window, std::int64_t length) {
  std::vector<double> cosines(length);
  for (std::int64_t i = 0; i < length; ++i) cosines[i] = std::cos(2 * pi * i / length);

  std::vector<double> response(length, 0.25);
  const std::int64_t half = length / 2;
  for (std::int64_t k = 1; k <= half; k += 2) {
    const double taps = (k == half ? 1 : 2) / (pi * k * pi * k);  // Those at k and -k.
    for (std::int64_t i = 0; i <= half; ++i) response[i] -= taps * cosines[(i * k) & (length - 1)];
  }
  for (std::int64_t i = 1; i <= half; ++i) {
    response[i] *= window_gain(window, static_cast<double>(i) / length);
    response[length - i] = response[i];
  }
  return response;
}

}  // namespace kiln::tomo
