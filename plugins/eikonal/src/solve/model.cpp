#include <array>
#include <memory>

#include "grid/domain.hpp"
#include "operations.hpp"

namespace kiln::eikonal {
namespace {

class ModelTask : public Task {
 public:
  ModelTask(Context& context, const Grid& grid) : context_(context), grid_(grid) {}

  void run(const Slab& slab) override {
    context_.launch("model", {{"grid", grid_}, {"nodes", grid_.nodes}, {"speed", slab.output("speed").data}});
  }

 private:
  Context& context_;
  Grid grid_;
};

}  // namespace

Plan plan_model(Step& step) {
  const Value::List& shape = step.param("shape").as_list();
  if (shape.size() != 2 && shape.size() != 3) step.refuse_param("shape", "a model has 2 or 3 axes");
  ArraySpec speed{step.param("dtype") == "float64" ? DType::float64 : DType::float32, {}};
  for (const Value& size : shape) {
    const char* name = std::array{"z", "y", "x"}.at(3 - shape.size() + speed.axes.size());
    speed.axes.push_back({name, size.as_int(), 1 / size.as_number()});
  }
  const Value& kind = step.param("kind");
  step.use("model", {.constants = {{"REAL", type_constant(speed.dtype)},
                                   {"MODEL", kind == "const" ? "constant" : kind}}});

  Plan plan;
  plan.outputs["speed"] = speed;
  plan.start = [grid = Domain(speed).grid()](Context& context) {
    return std::make_unique<ModelTask>(context, grid);
  };
  return plan;
}

}  // namespace kiln::eikonal
