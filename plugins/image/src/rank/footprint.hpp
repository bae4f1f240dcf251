// The neighbourhood of a rank filter.
#pragma once

#include <array>
#include <cstdint>
#include <kiln/plan.hpp>
#include <vector>

#include "kernels/rank/geometry.cuh"

namespace kiln::image::ranks {

using ::image::ranks::axis_count;
using ::image::ranks::Run;
using Sizes = std::array<std::int64_t, axis_count>;

constexpr int last_axis = axis_count - 1;

/// With ones in front.
Sizes sizes_of(const Shape& shape);
std::int64_t product(const Sizes& sizes);
Sizes strides_of(const Sizes& sizes);
/// Of a copy that holds the window of each element.
Sizes with_windows(Sizes sizes, const Sizes& window);

enum class Outline { box, ball, diamond, cross };

struct Footprint {
  Outline outline = Outline::box;
  Sizes window = {1, 1, 1, 1};  ///< Odd, unless it is a box.

  [[nodiscard]] bool is_box() const { return outline == Outline::box; }
  /// One for each row of the window that it touches, in C order.
  [[nodiscard]] std::vector<Run> runs() const;
  [[nodiscard]] std::int64_t points() const;
};

/// From the parameters `size`, `radius` and `footprint`. With none of them, it is `usual` with a radius of 1.
Footprint footprint_of(const Step& step, int rank, Outline usual);

}  // namespace kiln::image::ranks
