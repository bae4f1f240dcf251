// What all linear filters take from their step.
#pragma once

#include <kiln/plan.hpp>
#include <string_view>
#include <vector>

#include "common/params.hpp"
#include "kernels/smooth/geometry.cuh"

namespace kiln::image::smooth {

using ::image::Box;
using ::image::Window;

/// Kernels hold indices along an axis, and the bytes of a row, in 32 bits.
constexpr std::int64_t longest_axis = 250'000'000;

struct Setting {
  explicit Setting(const Step& step);

  /// A parameter's value for each of the image's axes, which is null for those not in `axes`.
  [[nodiscard]] std::vector<Value> along_axes(const Step& step, std::string_view name) const;
  /// For each of the image's axes, from the parameter `spacing`; 1 where that gives none.
  [[nodiscard]] std::vector<double> spacing(const Step& step) const;
  /// The outputs, splits and sharing of a filter that reaches `radii` along the axes.
  [[nodiscard]] Plan plan(const Shape& radii) const;
  /// A job's types, and their sizes as facts.
  [[nodiscard]] JobRequest request(DType from, DType to) const;
  /// In the type that kernels compute in.
  [[nodiscard]] Argument real_argument(double value) const;

  ArraySpec image;
  std::vector<int> axes;  ///< Those to work along, in the order given.
  Border border;
  double cval;
  DType result;
  DType real;  ///< What kernels compute in.
};

constexpr Window whole_window(int size) { return {.size = size, .first = 0, .count = size}; }

/// For each axis, where the slab's result lies in its image.
std::vector<Window> windows_of(const Slab& slab);

/// The last three windows; missing ones have one item.
Box box_of(const std::vector<Window>& windows);
/// The product of the sizes before the last three.
std::int64_t volumes_of(const std::vector<Window>& windows);

}  // namespace kiln::image::smooth
