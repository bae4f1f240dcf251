#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace kiln::test {
namespace {

using std::numbers::pi;

double window(const std::string& filter, double x) {
  if (filter == "shepp-logan" || filter == "shepp_logan") return x == 0 ? 1 : std::sin(pi * x) / (pi * x);
  if (filter == "cosine") return std::cos(pi * x);
  if (filter == "hamming") return 0.54 + 0.46 * std::cos(2 * pi * x);
  if (filter == "hann") return 0.5 + 0.5 * std::cos(2 * pi * x);
  return 1;
}

/// The DFT of a real, even sequence, which is also its inverse but for the scale.
std::vector<double> even_dft(const std::vector<double>& values) {
  const auto length = std::ssize(values);
  std::vector<double> result(length);
  for (int k = 0; k < length; ++k) {
    for (int i = 0; i < length; ++i) result[k] += values[i] * std::cos(2 * pi * k * i / length);
  }
  return result;
}

std::vector<double> filter_taps(const std::string& filter, int length) {
  std::vector<double> taps(length);
  taps[0] = 0.25;
  for (int i = 1; i < length; i += 2) taps[i] = -1 / std::pow(pi * std::min(i, length - i), 2);
  if (filter == "ramp") return taps;
  std::vector<double> spectrum = even_dft(taps);
  for (int k = 0; k < length; ++k) {
    spectrum[k] *= window(filter, static_cast<double>(std::min(k, length - k)) / length) / length;
  }
  return even_dft(spectrum);
}

std::vector<double> mean_frame(std::span<const double> frames, std::size_t pixels) {
  std::vector<double> mean(pixels);
  const std::size_t count = frames.size() / pixels;
  for (std::size_t i = 0; i < frames.size(); ++i) mean[i % pixels] += frames[i] / count;
  return mean;
}

}  // namespace

std::vector<double> reference_filter(std::span<const double> rows, int columns, const std::string& filter,
                                     bool pad_with_edge) {
  int length = 2;
  while (length < 2 * columns) length *= 2;
  const int left = (length - columns) / 2;
  const std::vector<double> taps = filter_taps(filter, length);

  std::vector<double> result(rows.size());
  std::vector<double> padded(length);
  for (std::size_t start = 0; start < rows.size(); start += columns) {
    for (int i = 0; i < length; ++i) {
      const int column = std::clamp(i - left, 0, columns - 1);
      padded[i] = column == i - left || pad_with_edge ? rows[start + column] : 0;
    }
    for (int column = 0; column < columns; ++column) {
      for (int i = 0; i < length; ++i) {
        result[start + column] += padded[i] * taps[std::abs(column + left - i)];
      }
    }
  }
  return result;
}

std::vector<double> reference_transmission(std::span<const double> projections, std::span<const double> flats,
                                           std::span<const double> darks, std::size_t pixels) {
  const std::vector<double> flat = mean_frame(flats, pixels);
  const std::vector<double> dark = mean_frame(darks, pixels);
  std::vector<double> result(projections.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = (projections[i] - dark[i % pixels]) / (flat[i % pixels] - dark[i % pixels]);
  }
  return result;
}

std::vector<double> reference_attenuation(std::vector<double> transmission) {
  for (double& value : transmission) value = -std::log(std::max(value, 1e-6));
  return transmission;
}

std::vector<Disc> random_discs(double x, double y, double radius, unsigned seed) {
  std::mt19937 random(seed);
  const auto uniform = [&](double low, double high) { return low + (high - low) * random() / 0x1p32; };
  std::vector<Disc> discs{{x, y, radius, 0.5 / radius}};
  for (int i = 0; i < 30; ++i) {
    const double angle = uniform(0, 2 * pi);
    const double distance = 0.8 * radius * std::sqrt(uniform(0, 1));
    discs.push_back({x + distance * std::cos(angle), y + distance * std::sin(angle),
                     uniform(0.02, 0.15) * radius, uniform(-0.5, 1.5) / radius});
  }
  return discs;
}

std::vector<float> project_discs(const std::vector<Disc>& discs, const std::vector<double>& degrees,
                                 int columns, double center) {
  std::vector<float> sinogram(degrees.size() * columns);
  for (std::size_t a = 0; a < degrees.size(); ++a) {
    const double angle = degrees[a] * pi / 180;
    for (const Disc& disc : discs) {
      const double middle = center + disc.x * std::cos(angle) - disc.y * std::sin(angle);
      const auto area_up_to = [&](double position) {
        const double u = std::clamp((position - middle) / disc.radius, -1.0, 1.0);
        return disc.radius * disc.radius * (u * std::sqrt(1 - u * u) + std::asin(u));
      };
      const int end = std::min(columns, static_cast<int>(middle + disc.radius) + 2);
      for (int j = std::max(0, static_cast<int>(middle - disc.radius) - 1); j < end; ++j) {
        sinogram[a * columns + j] +=
            static_cast<float>(disc.value * (area_up_to(j + 0.5) - area_up_to(j - 0.5)));
      }
    }
  }
  return sinogram;
}

std::vector<double> even_angles(int count, double first, double step) {
  std::vector<double> angles(count);
  for (int i = 0; i < count; ++i) angles[i] = first + i * step;
  return angles;
}

}  // namespace kiln::test
