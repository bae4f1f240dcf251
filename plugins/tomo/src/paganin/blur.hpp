// From the physical set-up to the width of Paganin's filter in pixels.
#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

/// The filter's gain is 1 / (1 + (2 pi)^2 ((rows v)^2 + (columns u)^2)), with u and v in cycles per pixel.
struct Blur {
  double rows = 0;
  double columns = 0;
  Value::Map values;  ///< What it was computed from, for the report.
};

/// From the step's parameters, or else the attributes and spacing of `projections`. Refuses what is unknown.
Blur blur_of(Step& step, const ArraySpec& projections);

}  // namespace kiln::tomo
