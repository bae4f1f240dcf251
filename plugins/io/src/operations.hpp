#pragma once

#include "kiln/plan.hpp"

namespace kiln::io {

Plan plan_read(Step& step);
Plan plan_write(Step& step);
Plan plan_preview(Step& step);

}  // namespace kiln::io
