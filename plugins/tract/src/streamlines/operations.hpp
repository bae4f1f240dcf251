// The operations that take streamlines, and the one that reads them from a file.
#pragma once

#include <kiln/plan.hpp>

namespace kiln::tract {

Plan plan_read_tractogram(Step& step);
Plan plan_write_tractogram(Step& step);
Plan plan_select(Step& step);
Plan plan_density(Step& step);
Plan plan_connectome(Step& step);
Plan plan_preview(Step& step);

}  // namespace kiln::tract
