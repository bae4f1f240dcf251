#pragma once

#include <kiln/plan.hpp>

namespace kiln::genetics {

Plan plan_read_vcf(Step& step);
Plan plan_write_vcf(Step& step);
Plan plan_resolve_demes(Step& step);
Plan plan_map_lookup(Step& step);

}  // namespace kiln::genetics
