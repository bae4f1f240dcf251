// The tomography formulas in float64, written for clarity and apart from the plugin.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace kiln::test {

/// Filters each run of `columns` values by direct convolution with the named filter's taps.
std::vector<double> reference_filter(std::span<const double> rows, int columns, const std::string& filter,
                                     bool pad_with_edge);

/// (I - D) / (F - D) for stacks of frames of `pixels` values; `darks` may be empty.
std::vector<double> reference_transmission(std::span<const double> projections, std::span<const double> flats,
                                           std::span<const double> darks, std::size_t pixels);
std::vector<double> reference_attenuation(std::vector<double> transmission);

/// In pixels from the axis: x along a slice's columns, y along its rows.
struct Disc {
  double x;
  double y;
  double radius;
  double value;
};

/// A disc of this radius about (x, y), with smaller ones scattered in it.
std::vector<Disc> random_discs(double x, double y, double radius, unsigned seed);

/// The (angle, column) line integrals, averaged over the width of each pixel.
std::vector<float> project_discs(const std::vector<Disc>& discs, const std::vector<double>& degrees,
                                 int columns, double center);

/// `count` angles from `first`, `step` apart.
std::vector<double> even_angles(int count, double first, double step);

}  // namespace kiln::test
