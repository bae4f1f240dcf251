#include "iterative/task.hpp"

#include <algorithm>
#include <kiln/sizes.hpp>
#include <map>

#include "backproject/grouping.hpp"
#include "common/axes.hpp"
#include "common/overlap.hpp"
#include "iterative/history.hpp"

namespace kiln::tomo {
namespace {

Field slices_of(const ArrayView& volume, const int* chosen) {
  return {volume.as<float>(), volume.shape[1] * volume.shape[2], volume.shape[2], chosen};
}

Field rows_of(const ArrayView& sinogram, const int* chosen) {
  const std::int64_t columns = sinogram.shape[column_axis];
  return {sinogram.as<float>(), columns, sinogram.shape[row_axis] * columns, chosen};
}

/// The rows of a slab that share a grid.
struct Cohort {
  std::vector<int> rows;
  std::vector<double> centers;
  std::vector<double> noise;
  std::vector<std::int64_t> flaws;
};

class IterativeTask : public Task {
 public:
  IterativeTask(Context& context, const IterativeSetup& setup, std::int64_t max_rows)
      : context_(context),
        setup_(setup),
        max_rows_(max_rows),
        sweeper_(context, max_rows),
        chosen_(context.allocate(max_rows * sizeof(int))) {
    if (setup.start) start_.emplace(context, *setup.start, max_rows);
  }

  void run(const Slab& slab) override {
    if (start_) start_->apply(slab);
    for (const auto& [grid, cohort] : sort_by_grid(slab)) {
      if (!problem_ || problem_->grid() != grid)
        problem_.emplace(context_, sweeper_, setup_.problem.on(grid), max_rows_);
      solve(slab, cohort);
    }
    if (!setup_.mask) return;
    const double width =
        setup_.masks_the_field ? field_about(*slab.input("center").as<double>()) : setup_.grids.size;
    setup_.mask->apply(context_, slab.output("volume"), slab.output("volume"), setup_.mask->radius(width));
  }

  void finish(const Slab& /*whole_ports*/) override {
    history_.publish(context_, setup_.algorithm->name, setup_.plot);
  }
  State save(const Slab& /*whole_ports*/) override { return history_.save(); }
  void restore(const State& state, const Slab& /*whole_ports*/) override { history_.restore(state); }

 private:
  [[nodiscard]] double field_about(double center) const {
    return Overlap(center, setup_.grids.columns).field;
  }

  std::map<Grid, Cohort> sort_by_grid(const Slab& slab) {
    const ArrayView& sinogram = slab.input("sinogram");
    const Extent extent{sinogram.shape[row_axis], static_cast<int>(sinogram.shape[angle_axis]),
                        setup_.grids.columns};
    const std::vector<double> centers = centers_of(slab.input("center"), extent.slices);
    sweeper_.run("solver_survey", extent, {{"measured", rows_of(sinogram, nullptr)}});
    const auto totals = sweeper_.totals(5);
    const double samples = static_cast<double>(extent.lines) * extent.columns;
    std::map<Grid, Cohort> cohorts;
    for (int row = 0; row < extent.slices; ++row) {
      const SinogramSurvey survey{.magnitude = totals[0][row] / samples,
                                  .second_difference = totals[1][row] / samples,
                                  .left_edge = totals[2][row] / extent.lines,
                                  .right_edge = totals[3][row] / extent.lines};
      Cohort& cohort = cohorts[setup_.grids.choose(survey, centers[row])];
      cohort.rows.push_back(row);
      cohort.centers.push_back(centers[row]);
      cohort.noise.push_back(survey.noise() * setup_.regularization);
      cohort.flaws.push_back(static_cast<std::int64_t>(totals[4][row]));
    }
    return cohorts;
  }

  /// Fills the estimate, and says whether that is with zeros.
  bool place_start(const Slab& slab, const Cohort& cohort) {
    Problem& problem = *problem_;
    if (!start_ && !slab.inputs.contains("initial")) {
      problem.clear(problem.image(0), problem.image_extent());
      return true;
    }
    // Beyond the field, filtered back projection is far from the nothing that is there.
    std::vector<double> radii(cohort.rows.size(), problem.side());
    if (start_ && problem.grid().margin == 0)
      std::ranges::transform(cohort.centers, radii.begin(),
                             [&](double center) { return field_about(center) / 2; });
    sweeper_.run(
        "solver_place", problem.image_extent(),
        {{"from", slices_of(start_ ? slab.output("volume") : slab.input("initial"), chosen_.as<int>())},
         {"from_side", setup_.grids.size},
         sweeper_.factors(radii),
         {"to", problem.image(0)}},
        problem.image_peaks());
    return false;
  }

  void place_result(const Slab& slab) {
    const int size = setup_.grids.size;
    const int side = problem_->side();
    sweeper_.run("solver_place", {problem_->slices(), size, size},
                 {{"from", problem_->image(0)},
                  {"from_side", side},
                  sweeper_.factors(std::vector<double>(problem_->slices(), side < size ? side / 2.0 : size)),
                  {"to", slices_of(slab.output("volume"), chosen_.as<int>())}});
  }

  void solve(const Slab& slab, const Cohort& cohort) {
    const ArrayView& sinogram = slab.input("sinogram");
    context_.upload(chosen_.data(), cohort.rows.data(), cohort.rows.size() * sizeof(int));
    problem_->pose(rows_of(sinogram, chosen_.as<int>()), cohort.centers);
    const bool starts_at_zero = place_start(slab, cohort);
    const Squares squares = setup_.algorithm->solve(
        {context_, sweeper_, *problem_, setup_.iterations, starts_at_zero, setup_.bounds, cohort.noise});
    place_result(slab);

    for (std::size_t i = 0; i < cohort.rows.size(); ++i) {
      std::vector<double> of_slice(squares.size());
      std::ranges::transform(squares, of_slice.begin(),
                             [&](const std::vector<double>& entry) { return entry[i]; });
      history_.record(sinogram.offset[row_axis] + cohort.rows[i], {cohort.flaws[i], problem_->grid().margin},
                      std::move(of_slice));
    }
  }

  Context& context_;
  IterativeSetup setup_;
  std::int64_t max_rows_;
  Sweeper sweeper_;
  Buffer chosen_;
  std::optional<Reconstructor> start_;  ///< It leaves its slices in the output.
  std::optional<Problem> problem_;      ///< On the grid that was last needed.
  History history_;
};

}  // namespace

std::size_t iterative_scratch_bytes(const IterativeSetup& setup, std::int64_t max_rows) {
  const auto on = [&](Grid grid) { return Problem::scratch_bytes(setup.problem.on(grid), max_rows); };
  return Sweeper::scratch_bytes(max_rows) + buffer_bytes<int>(max_rows) +
         (setup.start ? Reconstructor::scratch_bytes(*setup.start, max_rows) : 0) +
         std::max(on(setup.grids.without_margin()), on(setup.grids.with_margin()));
}

std::unique_ptr<Task> start_iterative(Context& context, const IterativeSetup& setup, std::int64_t max_rows) {
  return std::make_unique<IterativeTask>(context, setup, max_rows);
}

}  // namespace kiln::tomo
