#include "rank/footprint.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

#include "common/params.hpp"

namespace kiln::image::ranks {
namespace {

/// Of the window around a footprint that is not a box. It bounds the table of runs.
constexpr std::int64_t max_window_rows = 1 << 22;

/// How far the row at `offsets` from the centre reaches to either side; negative if it is empty.
std::int64_t half_length(const Footprint& footprint, const Sizes& offsets) {
  constexpr double slack = 1e-13;  // Keeps the points that lie exactly on the surface.
  double used = 0;
  int axes_left = 0;
  for (int axis = 0; axis < last_axis; ++axis) {
    if (offsets[axis] == 0) continue;
    const double share = 2.0 * std::abs(offsets[axis]) / (footprint.window[axis] - 1.0);
    used += footprint.outline == Outline::ball ? share * share : share;
    ++axes_left;
  }
  const std::int64_t radius = footprint.window[last_axis] / 2;
  if (footprint.outline == Outline::cross) return axes_left == 0 ? radius : 1 - axes_left;
  const double room = 1 + slack - used;
  if (room < 0) return -1;
  return static_cast<std::int64_t>(radius * (footprint.outline == Outline::ball ? std::sqrt(room) : room));
}

Outline outline_of(const Step& step, Outline usual) {
  const Value& name = step.param("footprint");
  if (name.is_null()) {
    if (!step.param("size").is_null()) return Outline::box;
    return step.param("radius").is_null() ? usual : Outline::ball;
  }
  if (name == Value("box")) return Outline::box;
  if (name == Value("diamond")) return Outline::diamond;
  return name == Value("cross") ? Outline::cross : Outline::ball;
}

}  // namespace

Sizes sizes_of(const Shape& shape) {
  Sizes sizes = {1, 1, 1, 1};
  std::ranges::copy_backward(shape, sizes.end());
  return sizes;
}

std::int64_t product(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2] * sizes[3]; }

Sizes strides_of(const Sizes& sizes) {
  return {sizes[1] * sizes[2] * sizes[3], sizes[2] * sizes[3], sizes[3], 1};
}

Sizes with_windows(Sizes sizes, const Sizes& window) {
  for (int axis = 0; axis < axis_count; ++axis) sizes[axis] += window[axis] - 1;
  return sizes;
}

std::vector<Run> Footprint::runs() const {
  std::vector<Run> runs;
  for (int i = 0; i < window[0]; ++i) {
    for (int j = 0; j < window[1]; ++j) {
      for (int k = 0; k < window[2]; ++k) {
        const std::int64_t length =
            is_box()
                ? window[last_axis]
                : 2 * half_length(*this, {i - window[0] / 2, j - window[1] / 2, k - window[2] / 2, 0}) + 1;
        const auto start = static_cast<int>((window[last_axis] - length) / 2);
        if (length > 0) runs.push_back({{i, j, k, start}, static_cast<int>(length)});
      }
    }
  }
  return runs;
}

std::int64_t Footprint::points() const {
  if (is_box()) return product(window);
  std::int64_t points = 0;
  for (const Run& run : runs()) points += run.length;
  return points;
}

Footprint footprint_of(const Step& step, int rank, Outline usual) {
  const bool has_size = !step.param("size").is_null();
  const bool has_radius = !step.param("radius").is_null();
  if (has_size && has_radius) step.refuse_param("radius", "give 'size' or 'radius', not both");
  const char* given = has_size ? "size" : "radius";
  Shape window(rank, 3);
  if (has_size || has_radius) {
    std::ranges::transform(
        per_axis_param(step, given, rank).as<Value::List>(), window.begin(),
        [&](const Value& value) { return has_size ? value.as_int() : 2 * value.as_int() + 1; });
  }
  Footprint footprint{outline_of(step, usual), sizes_of(window)};
  if (footprint.is_box()) return footprint;
  if (product(footprint.window) % 2 == 0) {
    step.refuse_param("size",
                      fmt::format("the 'size' of a {} must be odd along every axis, not {}",
                                  step.param("footprint").as_string(), step.param("size").to_string()));
  }
  if (product(footprint.window) / footprint.window[last_axis] > max_window_rows) {
    step.refuse_param(
        given, fmt::format("'{}' is too large: only a box may have over {} rows", given, max_window_rows));
  }
  if (std::ranges::count(footprint.window, 1) >= last_axis) footprint.outline = Outline::box;
  return footprint;
}

}  // namespace kiln::image::ranks
