#include "iterative/iterative.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <kiln/text.hpp>
#include <limits>
#include <numbers>
#include <utility>

#include "common/axes.hpp"
#include "common/units.hpp"
#include "iterative/task.hpp"
#include "project/project.hpp"

namespace kiln::tomo {
namespace {

::tomo::Bounds read_bounds(const Step& step, const Algorithm& algorithm) {
  const auto bound = [&](const char* name, float otherwise) {
    if (step.param(name).is_null()) return otherwise;
    if (!algorithm.takes_bounds)
      step.refuse_param(name, fmt::format("{} cannot keep to bounds; use sirt or tv", algorithm.name));
    return static_cast<float>(step.param(name).as_number());
  };
  constexpr float largest = std::numeric_limits<float>::max();
  const ::tomo::Bounds bounds{bound("min_value", -largest), bound("max_value", largest)};
  if (!(bounds.minimum <= bounds.maximum)) step.refuse_param("min_value", "it must not be above `max_value`");
  return bounds;
}

double read_regularization(const Step& step, const Algorithm& algorithm) {
  const Value& given = step.param("regularization");
  if (given.is_null()) return 1;
  if (!algorithm.takes_regularization)
    step.refuse_param("regularization", "this applies only to the algorithm tv");
  constexpr double negligible = 1e-6;  // Less could overflow the dual step.
  return given.as_number() < negligible ? 0 : given.as_number();
}

/// `back` is the back projector as tomo.fbp would use it.
Problem::Setup declare_problem(Step& step, BackProjector::Setup back, const Algorithm& algorithm,
                               bool half_acquisition) {
  constexpr double widest_gap_of_full_turn = 31 * degree;
  const ArraySpec& sinogram = step.input("sinogram");
  const std::vector<double> radians = radians_of(sinogram);
  if (half_acquisition) check_full_turn(step, radians);
  back.table = make_projection_table(radians, Weighting::uniform);
  back.columns = static_cast<int>(sinogram.axes[column_axis].size);
  for (const char* job :
       {"solver_survey", "solver_prepare", "solver_place", "solver_products", "solver_combine"})
    step.use(job);
  for (const std::string_view job : algorithm.jobs) step.use(job);
  const Value& ripple = step.param("ripple");
  return {
      .forward = Projector::declare(step, {.radians = radians,
                                           .rows = back.rows,
                                           .columns = back.columns,
                                           .size = back.size,
                                           .per_row = back.per_row,
                                           .fractions = back.fractions}),
      .back = back,
      .is_full_turn = half_acquisition || widest_gap(radians, 2 * std::numbers::pi) < widest_gap_of_full_turn,
      .adds_ripple =
          ripple.is_null() ? find(sinogram.attributes, projected_attribute) == nullptr : ripple.as_bool(),
      .images = algorithm.images,
      .sinograms = algorithm.sinograms};
}

GridRule read_grid_rule(const Step& step, const Problem::Setup& problem) {
  constexpr double automatic_margin = 0.125;
  const Value& margin = step.param("margin");
  const double share = margin.is_number() ? margin.as_number() : automatic_margin;
  return {.size = problem.back.size,
          .columns = problem.back.columns,
          .field = problem.back.field,
          .margin = static_cast<int>(std::ceil(share * problem.back.field)),
          .is_automatic = !margin.is_number(),
          .is_full_turn = problem.is_full_turn,
          .has_one_center = !problem.back.per_row};
}

IterativeSetup declare_iterative(Step& step) {
  const Algorithm& algorithm = algorithm_named(step.param("algorithm").as_string());
  const ArraySpec& sinogram = step.input("sinogram");
  const ArraySpec& center = step.input("center");
  const bool half_acquisition = is_half_acquisition(step, center);
  std::optional<Reconstructor::Setup> start;
  if (step.param("start") == "fbp") {
    if (step.has_input("initial")) step.refuse_param("start", "the input `initial` already gives the start");
    start = Reconstructor::declare(step, sinogram, center);
  }
  const std::optional<CircularMask> mask =
      start ? std::exchange(start->mask, {}) : CircularMask::declare(step);
  const Problem::Setup problem = declare_problem(
      step, start ? start->projector : BackProjector::declare(step, sinogram, center, half_acquisition),
      algorithm, half_acquisition);
  const Value& iterations = step.param("iterations");
  return {.algorithm = &algorithm,
          .problem = problem,
          .grids = read_grid_rule(step, problem),
          .iterations =
              iterations.is_null() ? algorithm.default_iterations : static_cast<int>(iterations.as_int()),
          .bounds = read_bounds(step, algorithm),
          .regularization = read_regularization(step, algorithm),
          .start = start,
          .mask = mask,
          .masks_the_field = half_acquisition && center.rank() == 0 && step.param("size").is_null(),
          .plot = step.optional_path("plot_path")};
}

}  // namespace

Plan plan_iterative(Step& step) {
  const IterativeSetup setup = declare_iterative(step);
  const BackProjector::Setup& back = setup.problem.back;
  Plan plan = BackProjector::plan(step, back);
  ArraySpec& volume = plan.outputs["volume"];
  if (setup.mask) setup.mask->note(volume);
  Split& by_rows = plan.splits[0];
  if (setup.problem.forward.lanes > back.lanes)
    by_rows.granule = setup.problem.forward.lanes * back.fractions;
  if (step.has_input("initial")) {
    if (step.input("initial").shape() != volume.shape())
      refuse("`initial` is {}, but the result is {}", step.input("initial").to_string(), volume.to_string());
    by_rows.axes["initial"] = 0;
  }
  plan.scratch_bytes = [=, rows = back.rows](int split, std::int64_t max_items) {
    return iterative_scratch_bytes(setup, slab_capacity(split, max_items, rows));
  };
  plan.start = [=, rows = back.rows](Context& context) {
    return start_iterative(context, setup, slab_capacity(context.split(), context.max_items(), rows));
  };
  return plan;
}

}  // namespace kiln::tomo
