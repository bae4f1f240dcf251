#include <cmath>
#include <memory>

#include "formats/convert.hpp"
#include "operations.hpp"
#include "solve/solver.hpp"

namespace kiln::eikonal {
namespace {

// Masks are often stored as floats, and level sets sometimes as integers.
bool is_binary(Context& context, const ArrayView& image) {
  if (image.dtype == DType::boolean || name_of(image.dtype).starts_with("uint")) return true;
  const bool has_fractions = is_floating(image.dtype);
  double first_marked = 0;
  bool is_level_set = false;
  const auto look_at = [&](std::int64_t /*node*/, double value) {
    if (value == 0 || std::isnan(value)) return true;
    if (first_marked == 0) first_marked = value;
    is_level_set = has_fractions ? value != first_marked : (value < 0) != (first_marked < 0);
    return !is_level_set;
  };
  formats::visit_values(image, look_at, &context);
  return !is_level_set;
}

class DistanceTask : public Task {
 public:
  DistanceTask(Context& context, const SolverPlan& plan, Value level)
      : context_(context), solver_(context, plan, 1, 0), level_(std::move(level)) {}

  void run(const Slab& slab) override {
    const ArrayView& image = slab.input("image");
    Fronts fronts;
    fronts.image = image.data;
    fronts.level = level_.is_number() ? Level{level_.as_number(), false}
                                      : Level{0, level_ == "binary" || is_binary(context_, image)};
    fronts.add_field(solver_.plan());
    solver_.solve(slab, fronts, slab.output("distance").data);
  }

  void finish(const Slab& /*whole_ports*/) override { solver_.report(); }

 private:
  Context& context_;
  Solver solver_;
  Value level_;
};

}  // namespace

Plan plan_distance(Step& step) {
  const DType image = step.input("image").dtype;
  const DType own = image == DType::float64 ? DType::float64 : DType::float32;
  const DType real = step.has_input("speed") ? step.input("speed").dtype : own;
  const SolverPlan solver(step, Domain::of_input(step, "image"), {real, Seeding::level_set, image});
  const Value level = step.param("level");

  Plan plan;
  plan.outputs["distance"] = solver.domain.array(real);
  plan.scratch_bytes = [=](int, std::int64_t) { return solver.scratch_bytes(1, 0); };
  plan.start = [=](Context& context) { return std::make_unique<DistanceTask>(context, solver, level); };
  return plan;
}

}  // namespace kiln::eikonal
