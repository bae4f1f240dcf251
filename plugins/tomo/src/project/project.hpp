#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

/// The attribute by which a sinogram tells that `tomo.project` made it.
constexpr const char* projected_attribute = "projected";

Plan plan_project(Step& step);

}  // namespace kiln::tomo
