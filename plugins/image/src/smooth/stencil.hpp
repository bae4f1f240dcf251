#pragma once

#include <vector>

#include "smooth/separable.hpp"

namespace kiln::image::smooth {

using ::image::Stencil;

/// The total of a term for each axis in `derived`, from an item's nearest neighbours along `Setting::axes`.
Plan plan_stencil(Step& step, Setting setting, Stencil stencil, const std::vector<int>& derived, Total total);

}  // namespace kiln::image::smooth
