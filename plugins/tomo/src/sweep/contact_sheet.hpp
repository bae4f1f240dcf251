#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/binary_file.hpp"
#include "volume/grey_window.hpp"

namespace kiln::tomo {

/// Square slices side by side in one picture, each under a label, all in one grey window.
class ContactSheet {
 public:
  /// Slices are shrunk, or enlarged, by a whole factor to at most `tile` pixels.
  ContactSheet(int side, int tile);

  void add(std::span<const float> slice, std::string label);
  /// From the percentiles of all tiles, without the value `masked`.
  [[nodiscard]] GreyWindow usual_window(float masked) const;
  void write(const formats::Destination& destination, const GreyWindow& window) const;

 private:
  struct Tile {
    std::vector<float> pixels;
    std::string label;
  };

  int side_;
  int shrink_;
  int shrunk_side_;
  int zoom_;
  std::vector<Tile> tiles_;
};

}  // namespace kiln::tomo
