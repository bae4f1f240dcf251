// What the operations that change an image's grid share.
#pragma once

#include <kiln/plan.hpp>
#include <string_view>

#include "common/params.hpp"

namespace kiln::image::geometry {

/// Gives an axis `size` elements, of which element i lies at the old index `start + step * i`. Spacing,
/// coordinates and affine follow.
void regrid(ArraySpec& spec, int axis, std::int64_t size, double start, double step);

/// The parameter `mode`, which may also be numpy.pad's `edge` or `symmetric`.
Border padding_of(const Step& step);

/// The parameter `cval`, which may be the word nan, inf or -inf.
double cval_of(const Step& step);

/// The same as an element of the image. For integers it loses its fraction, as in numpy.pad.
double padding_value_of(const Step& step);

/// The least run of an axis that holds all that `indices`, which may lie outside it, stand for.
Range covering(Range indices, std::int64_t size, Border border);

/// Steps between elements, for each axis.
Shape strides_of(const Shape& shape);

}  // namespace kiln::image::geometry
