// An image in memory that takes lines and text.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/binary_file.hpp"

namespace kiln::formats {

/// Starts white. Coordinates count pixels from the top left; what lies outside is cut off.
class Canvas {
 public:
  using Colour = std::array<std::uint8_t, 3>;
  static constexpr int letter_width = 12;
  static constexpr int letter_height = 14;

  Canvas(int width, int height);

  void dot(int x, int y, const Colour& colour) { blend(x, y, colour, 1); }
  /// With smooth edges and round ends.
  void line(double from_x, double from_y, double to_x, double to_y, double thickness, const Colour& colour);
  /// Upright text starts at its top left. Turned text runs upwards from there.
  void text(int x, int y, std::string_view letters, const Colour& colour, bool is_turned = false);
  void write_png(const Destination& destination) const;

 private:
  void blend(int x, int y, const Colour& colour, double share);

  int width_;
  int height_;
  std::vector<std::uint8_t> samples_;
};

}  // namespace kiln::formats
