#include <array>

#include "grid/domain.hpp"
#include "operations.hpp"

namespace kiln::eikonal {

Plan plan_model(Step& step) {
  const Value::List& shape = step.param("shape").as_list();
  if (shape.size() != 2 && shape.size() != 3) step.refuse_param("shape", "a model has 2 or 3 axes");
  ArraySpec speed{step.param("dtype").as<DType>(), {}};
  for (const Value& size : shape) {
    const char* name = std::array{"z", "y", "x"}.at(3 - shape.size() + speed.axes.size());
    speed.axes.push_back({name, size.as_int(), 1 / size.as_number()});
  }
  const Value& kind = step.param("kind");
  step.use("model", {.constants = {{"REAL", kernel_type_of(speed.dtype)},
                                   {"MODEL", kind == "const" ? "constant" : kind}}});

  Plan plan;
  plan.outputs["speed"] = speed;
  plan.start = for_each_slab([grid = Domain(speed).grid()](Context& context, const Slab& slab) {
    context.launch("model", {{"grid", grid}, {"nodes", grid.nodes}, {"speed", slab.output("speed").data}});
  });
  return plan;
}

}  // namespace kiln::eikonal
