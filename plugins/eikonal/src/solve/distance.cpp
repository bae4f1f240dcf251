#include <memory>

#include "operations.hpp"
#include "solve/solver.hpp"

namespace kiln::eikonal {
namespace {

class DistanceTask : public Task {
 public:
  DistanceTask(Context& context, const SolverPlan& plan, Level level)
      : solver_(context, plan, 1, 0), level_(level) {}

  void run(const Slab& slab) override {
    Fronts fronts;
    fronts.image = slab.input("image").data;
    fronts.level = level_;
    fronts.add_field(solver_.plan());
    solver_.solve(slab, fronts, slab.output("distance").data);
  }

  void finish(const Slab& /*whole_ports*/) override { solver_.report(); }

 private:
  Solver solver_;
  Level level_;
};

Level level_of(const Step& step) {
  const Value& level = step.param("level");
  if (level.is_number()) return {level.as_number(), false};
  return {0, level == "binary" || !is_floating(step.input("image").dtype)};
}

}  // namespace

Plan plan_distance(Step& step) {
  const DType image = step.input("image").dtype;
  const DType own = image == DType::float64 ? DType::float64 : DType::float32;
  const DType real = step.has_input("speed") ? step.input("speed").dtype : own;
  const SolverPlan solver(step, Domain::of_input(step, "image"), {real, Seeding::level_set, image});
  const Level level = level_of(step);

  Plan plan;
  plan.outputs["distance"] = solver.domain.array(real);
  plan.scratch_bytes = [=](int, std::int64_t) { return solver.scratch_bytes(1, 0); };
  plan.start = [=](Context& context) { return std::make_unique<DistanceTask>(context, solver, level); };
  return plan;
}

}  // namespace kiln::eikonal
