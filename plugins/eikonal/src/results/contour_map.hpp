#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "formats/binary_file.hpp"

namespace kiln::eikonal {

/// A picture of a 2-D field in colour, with contours, on which paths and dots can be drawn.
class ContourMap {
 public:
  /// Row and column, as fractional indices.
  using Spot = std::array<double, 2>;

  struct Slice {
    std::array<std::int64_t, 2> shape;
    std::array<double, 2> spacing;
    std::vector<double> values;
  };

  /// Without an `interval`, it picks a round one.
  ContourMap(const Slice& slice, int longer_side, std::optional<double> interval);

  [[nodiscard]] double interval() const { return interval_; }
  void draw_line(Spot from, Spot to);
  void draw_dot(Spot spot);
  void write(const formats::Destination& destination) const;

 private:
  using Colour = std::array<double, 3>;

  [[nodiscard]] Spot to_pixel(Spot spot) const;
  void fill_disc(Spot centre, double radius, const Colour& colour);
  void blend(std::int64_t row, std::int64_t column, const Colour& colour, double share);

  std::array<std::int64_t, 2> pixels_{};
  std::array<double, 2> pixels_per_node_{};
  double interval_ = 1;
  std::vector<std::uint8_t> samples_;
};

}  // namespace kiln::eikonal
