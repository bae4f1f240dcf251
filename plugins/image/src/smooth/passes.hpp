// The launches that apply a separable filter.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "smooth/separable.hpp"

namespace kiln::image::smooth {

/// A launch that filters along up to three axes.
struct TilePass {
  std::string job;
  int first_axis;
  int last_axis;          ///< If later axes follow, the pass has no other, and sees those as one.
  std::int64_t rows = 0;  ///< Of a tile.
  std::int64_t columns = 0;
};

/// First a pass for each axis with many taps, the slowest first. Then one or two for the last three axes.
struct Passes {
  /// Chooses passes that serve each of `parts`, and declares their jobs. The last writes the type `to`.
  Passes(Step& step, const Setting& setting, const std::vector<Formula>& parts, DType to);

  /// Whether one pass can give the total of the terms. Otherwise a part must have no derived axis.
  static bool fuse_terms(const Setting& setting, const Formula& formula);

  [[nodiscard]] int count() const { return static_cast<int>(line_axes.size() + tiles.size()); }

  std::vector<int> line_axes;
  std::vector<TilePass> tiles;
};

/// One part, with its weights in the form that the kernels take.
class FilterLauncher {
 public:
  FilterLauncher(Context& context, const Setting& setting, const Passes& passes, const Formula& part);

  /// The passes take turns with the two buffers, of which they need one fewer than their number.
  void launch(const void* image, std::vector<Window> windows, const std::array<Buffer, 2>& between,
              void* result) const;

 private:
  void launch_lines(int pass, const void* from, void* to, std::vector<Window>& windows) const;
  void launch_tiles(int tile, const void* from, void* to, std::vector<Window>& windows) const;

  Context& context_;
  const Setting& setting_;
  const Passes& passes_;
  const Filter& filter_;
  std::vector<Buffer> line_weights_;
  std::vector<std::vector<NamedArgument>> tile_weights_;
};

}  // namespace kiln::image::smooth
