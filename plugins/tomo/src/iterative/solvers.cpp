#include "iterative/solvers.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace kiln::tomo {
namespace {

using PerSlice = std::vector<double>;

/// With 0 where there is nothing to divide by, as in an empty slice or one that has converged.
PerSlice quotients(PerSlice dividends, const PerSlice& divisors) {
  for (std::size_t i = 0; i < dividends.size(); ++i) {
    const double quotient = dividends[i] / divisors[i];
    dividends[i] = std::abs(quotient) < 1e37 ? quotient : 0;
  }
  return dividends;
}

PerSlice scaled_by(PerSlice values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

struct InnerProducts {
  PerSlice first_squared;
  PerSlice mixed;
  PerSlice second_squared;
};

InnerProducts inner_products(const Solving& run, const Extent& extent, const Field& first,
                             const Field& second, const Field& weights) {
  run.sweeper.run("solver_products", extent, {{"first", first}, {"second", second}, {"weights", weights}});
  const auto totals = run.sweeper.totals(3);
  return {totals[0], totals[1], totals[2]};
}

PerSlice squared_norms(const Solving& run, const Field& sinogram) {
  return inner_products(run, run.problem.sinogram_extent(), sinogram, sinogram, run.problem.weights()).mixed;
}

/// The loop of SIRT and of total variation. `misses` blends each residual into `earlier` with the weight
/// `novelty`, and `step` moves the estimate, given their back projection in `image(1)`.
Squares follow_residuals(const Solving& run, const Field& misses, const Field& earlier, double novelty,
                         const std::function<void()>& step) {
  Problem& problem = run.problem;
  Squares squares = {squared_norms(run, problem.data())};
  for (int done = 0;; ++done) {
    run.context.check_cancelled();
    const bool is_zero = done == 0 && run.starts_at_zero;
    if (!is_zero) problem.project(problem.image(0), problem.sinogram(0));
    run.sweeper.run("solver_residual", problem.sinogram_extent(),
                    {{"data", problem.data()},
                     {"projected", is_zero ? problem.zeros() : problem.sinogram(0)},
                     {"weights", problem.weights()},
                     {"lengths", problem.lengths()},
                     {"earlier", earlier},
                     {"novelty", static_cast<float>(novelty)},
                     {"out", misses}},
                    problem.sinogram_peaks());
    squares.push_back(run.sweeper.totals(1)[0]);
    if (done == run.iterations) return squares;
    problem.backproject(misses, problem.image(1));
    step();
  }
}

Squares solve_sirt(const Solving& run) {
  Problem& problem = run.problem;
  const auto one_ray = static_cast<float>(std::numbers::pi / problem.angles());
  return follow_residuals(run, problem.sinogram(0), problem.zeros(), 1, [&] {
    run.sweeper.run("solver_descend", problem.image_extent(),
                    {{"estimate", problem.image(0)},
                     {"pulls", problem.image(1)},
                     {"coverages", problem.coverage()},
                     {"least_coverage", one_ray},
                     {"bounds", run.bounds}},
                    problem.image_peaks());
  });
}

// Chambolle and Pock's method, with SIRT's weights as its diagonal preconditioner and the extrapolation on
// the dual side, so that what is projected is the estimate itself.
Squares solve_tv(const Solving& run) {
  Problem& problem = run.problem;
  // The rays' dual step damps the finest detail critically, and the gradient's takes a quarter of what
  // stability allows: its operator's squared norm is at most 8.
  const double ray_step = 2 / std::sqrt(problem.side());
  constexpr double added_coverage = std::numbers::pi / 3;
  const double gradient_step = ray_step * added_coverage / 8;
  // A few times the force with which the noise pulls on a pixel.
  const PerSlice strengths =
      scaled_by(run.noise, 2.5 * std::numbers::pi / (std::sqrt(problem.angles()) * problem.side()));
  const PerSlice rates = quotients(PerSlice(strengths.size(), gradient_step), strengths);

  const Field dual_x = problem.image(2);
  const Field dual_y = problem.image(3);
  const Field forces = problem.image(4);
  const Field ray_duals = problem.sinogram(1);
  for (const Field& field : {dual_x, dual_y, forces}) problem.clear(field, problem.image_extent());
  problem.clear(ray_duals, problem.sinogram_extent());
  return follow_residuals(run, ray_duals, ray_duals, ray_step / (1 + ray_step), [&] {
    std::vector<NamedArgument> arguments = {{"estimate", problem.image(0)},
                                            {"pulls", problem.image(1)},
                                            {"dual_x", dual_x},
                                            {"dual_y", dual_y},
                                            {"forces", forces},
                                            {"coverages", problem.coverage()},
                                            {"added_coverage", static_cast<float>(added_coverage)},
                                            {"step", static_cast<float>(1 / ray_step)},
                                            {"bounds", run.bounds},
                                            run.sweeper.factors(rates)};
    run.sweeper.run("solver_tv_dual", problem.image_extent(), arguments);
    arguments.back() = run.sweeper.factors(strengths);
    run.sweeper.run("solver_tv_step", problem.image_extent(), arguments, problem.image_peaks());
  });
}

Squares solve_cgls(const Solving& run) {
  Problem& problem = run.problem;
  const Extent images = problem.image_extent();
  const Extent sinograms = problem.sinogram_extent();
  const Field estimate = problem.image(0);
  const Field gradient = problem.image(1);
  const Field direction = problem.image(2);
  const Field residual = problem.data();
  const Field change = problem.sinogram(0);
  const Field ones = problem.ones();
  const PerSlice none(images.slices);

  Squares squares = {squared_norms(run, residual)};
  if (!run.starts_at_zero) {
    problem.project(estimate, change);
    problem.combine(sinograms, residual, residual, PerSlice(images.slices, -1), change, ones);
  }
  problem.clear(direction, images);
  PerSlice last_steepness = none;
  for (int done = 0; done < run.iterations; ++done) {
    run.context.check_cancelled();
    problem.combine(sinograms, change, residual, none, problem.zeros(), problem.weights(),
                    problem.sinogram_peaks());
    problem.backproject(change, gradient);
    const PerSlice steepness = inner_products(run, images, gradient, gradient, ones).mixed;
    problem.combine(images, direction, gradient, quotients(steepness, last_steepness), direction, ones,
                    problem.image_peaks());
    last_steepness = steepness;

    // The textbook's step relies on exact transposes. This one is the best along the direction, whatever the
    // projectors have rounded, so the residual cannot grow.
    problem.project(direction, change);
    const InnerProducts products = inner_products(run, sinograms, residual, change, problem.weights());
    const PerSlice steps = quotients(products.mixed, products.second_squared);
    problem.combine(images, estimate, estimate, steps, direction, ones);
    problem.combine(sinograms, residual, residual, scaled_by(steps, -1), change, ones);
    squares.push_back(products.first_squared);
  }
  squares.push_back(squared_norms(run, residual));
  return squares;
}

}  // namespace

const Algorithm& algorithm_named(std::string_view name) {
  static const std::vector<Algorithm> algorithms = {
      {.name = "sirt",
       .solve = solve_sirt,
       .default_iterations = 200,
       .images = 2,
       .sinograms = 1,
       .takes_bounds = true,
       .takes_regularization = false,
       .jobs = {"solver_residual", "solver_descend"}},
      {.name = "cgls",
       .solve = solve_cgls,
       .default_iterations = 20,
       .images = 3,
       .sinograms = 1,
       .takes_bounds = false,
       .takes_regularization = false,
       .jobs = {}},
      {.name = "tv",
       .solve = solve_tv,
       .default_iterations = 100,
       .images = 5,
       .sinograms = 2,
       .takes_bounds = true,
       .takes_regularization = true,
       .jobs = {"solver_residual", "solver_tv_dual", "solver_tv_step"}}};
  return *std::ranges::find(algorithms, name, &Algorithm::name);
}

}  // namespace kiln::tomo
