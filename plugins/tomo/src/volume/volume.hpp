// Operations that make a reconstructed volume ready for writing.
#pragma once

#include <kiln/plan.hpp>

namespace kiln::tomo {

Plan plan_mask(Step& step);
Plan plan_window(Step& step);
Plan plan_quantize(Step& step);

}  // namespace kiln::tomo
