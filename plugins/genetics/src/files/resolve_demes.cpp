#include "common/demes.hpp"
#include "common/json_file.hpp"
#include "files/files.hpp"

namespace kiln::genetics {

Plan plan_resolve_demes(Step& step) {
  DemesModel model = read_demes(step.path("model"));
  if (step.param("in_generations").as_bool()) model = model.in_generations();
  Plan plan;
  plan.start = for_each_slab([model, path = step.path("path")](Context& context, const Slab&) {
    write_json(context, path, model.to_value());
    context.report("demes", model.demes.size());
    context.report("migrations", model.migrations.size());
    context.report("pulses", model.pulses.size());
  });
  return plan;
}

}  // namespace kiln::genetics
