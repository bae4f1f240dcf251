// The launches that apply a separable filter.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "smooth/separable.hpp"

namespace kiln::image::smooth {

/// First a pass for each axis with many taps, the slowest first. Then one for the last three axes together.
struct Passes {
  /// Chooses the passes, and declares their jobs. The last writes elements of the type `to`.
  Passes(Step& step, const Setting& setting, const std::vector<Filter>& filters, DType to);

  [[nodiscard]] int count() const { return static_cast<int>(line_axes.size()) + (tile ? 1 : 0); }

  struct Tile {
    int first_axis;  ///< It filters along this one and those after it.
    std::int64_t rows;
    std::int64_t columns;
  };
  std::vector<int> line_axes;
  std::optional<Tile> tile;
};

/// One filter, with its weights in the form that the kernels take.
class FilterLauncher {
 public:
  FilterLauncher(Context& context, const Setting& setting, const Passes& passes, const Filter& filter);

  /// The passes take turns with the two buffers, of which they need one fewer than their number.
  void launch(const void* image, std::vector<Window> windows, const std::array<Buffer, 2>& between,
              void* result) const;

 private:
  Context& context_;
  const Setting& setting_;
  const Passes& passes_;
  const Filter& filter_;
  std::vector<Buffer> line_weights_;
  std::vector<NamedArgument> tile_weights_;
};

}  // namespace kiln::image::smooth
