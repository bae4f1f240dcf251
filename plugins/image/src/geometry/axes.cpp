#include "geometry/axes.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

namespace kiln::image::geometry {
namespace {

// Linear between the coordinates, and beyond their ends.
double coordinate_at(const Axis& axis, double index) {
  const std::vector<double>& known = axis.coordinates;
  if (known.size() == 1) return known[0] + index * axis.spacing.value_or(0);
  const double last = static_cast<double>(known.size()) - 1;
  if (index == last) return known.back();
  const auto below = static_cast<std::size_t>(std::clamp(index, 0.0, last - 1));
  return known[below] + (index - static_cast<double>(below)) * (known[below + 1] - known[below]);
}

}  // namespace

void regrid(ArraySpec& spec, int axis, std::int64_t size, double start, double step) {
  Axis& changed = spec.axes[axis];
  std::vector<double> coordinates(changed.coordinates.empty() ? 0 : size);
  for (std::size_t i = 0; i < coordinates.size(); ++i)
    coordinates[i] = coordinate_at(changed, start + step * static_cast<double>(i));
  changed.coordinates = std::move(coordinates);
  changed.size = size;
  if (changed.spacing) *changed.spacing *= std::abs(step);
  if (!spec.affine || axis >= 3) return;
  for (std::size_t row = 0; row < 3; ++row) {
    double& direction = (*spec.affine)[4 * row + axis];
    (*spec.affine)[4 * row + 3] += start * direction;
    direction *= step;
  }
}

Border padding_of(const Step& step) {
  const std::string& mode = step.param("mode").as_string();
  if (mode == "edge") return Border::nearest;
  return mode == "symmetric" ? Border::reflect : border_of(step);
}

double cval_of(const Step& step) {
  const Value& cval = step.param("cval");
  if (cval.is_number()) return cval.as_number();
  if (cval.as_string() == "nan") return std::nan("");
  return cval.as_string() == "inf" ? HUGE_VAL : -HUGE_VAL;
}

double padding_value_of(const Step& step) {
  const DType dtype = step.input("image").dtype;
  return is_floating(dtype) || dtype == DType::boolean ? cval_of(step) : std::trunc(cval_of(step));
}

Range covering(Range indices, std::int64_t size, Border border) {
  const Range inside{std::clamp<std::int64_t>(indices.begin, 0, size),
                     std::clamp<std::int64_t>(indices.end, 0, size)};
  if (border == Border::constant) return inside;
  Range hull = inside.size() > 0 ? inside : Range{size, 0};
  for (const Range outside : {Range{indices.begin, std::min<std::int64_t>(indices.end, 0)},
                              Range{std::max(indices.begin, size), indices.end}}) {
    // No border's period is longer than twice the axis.
    for (std::int64_t i = outside.begin; i < std::min(outside.end, outside.begin + 2 * size); ++i) {
      const std::int64_t index = ::image::index_within(i, size, border);
      hull = {std::min(hull.begin, index), std::max(hull.end, index + 1)};
    }
  }
  return hull;
}

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

}  // namespace kiln::image::geometry
