// Plans the two tracking operations, which differ only in where the ODF comes from and how it is read.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <numbers>

#include "common/prefix_sum.hpp"
#include "common/streamlines.hpp"
#include "track/operations.hpp"
#include "track/tracker.hpp"

namespace kiln::tract::track {
namespace {

// A launch lasts as long as its longest streamline, so a GPU needs many more than it runs at once.
constexpr std::int64_t seeds_for_a_gpu = 1 << 19;
constexpr std::int64_t seeds_for_a_cpu = 1 << 12;

double step_length(const Step& step, const Vector& voxel_size) {
  const double smallest = std::ranges::min(voxel_size);
  if (!step.has_param("step_mm")) return smallest / 2;
  const double step_mm = step.param("step_mm").as_number();
  if (step_mm > smallest * Position::longest_step || step_mm < std::ranges::max(voxel_size) / 1000) {
    step.refuse_param("step_mm", fmt::format("a step of {} mm does not suit voxels of {:g} x {:g} x {:g} mm",
                                             step_mm, voxel_size[0], voxel_size[1], voxel_size[2]));
  }
  return step_mm;
}

void add_step_rules(const Step& step, double step_mm, const Vector& voxel_size, Rules& rules) {
  for (int axis = 0; axis < 3; ++axis)
    rules.step[axis] = static_cast<float>(step_mm / voxel_size.at(axis) * Position::one);
  // Going straight on is always allowed, in single precision too.
  const double turn = step.param("max_angle").as_number() * std::numbers::pi / 180;
  rules.turn_cosine = static_cast<float>(std::min(std::cos(turn), 1 - 1e-6));
  rules.max_steps = step.param("max_steps").as<int>();
  rules.max_peaks = step.param("max_peaks").as<int>();
  const auto seed = static_cast<std::uint64_t>(step.param("random_seed").as_int());
  rules.key[0] = static_cast<unsigned>(seed);
  rules.key[1] = static_cast<unsigned>(seed >> 32);
}

StopMap stop_map_of(const Step& step, const Grid& scan) {
  if (!step.has_input("stop_map")) return {};
  const Grid grid = grid_of_volume(step.input("stop_map"), "the input 'stop_map'");
  if (grid.voxels() == 0 || grid.voxels() > INT32_MAX)
    refuse("the input 'stop_map' must have 1 to 2^31 voxels");
  Affine from_position;
  for (const int diagonal : {0, 5, 10}) from_position.rows.at(diagonal) = 1.0 / Position::one;
  const GridMap map = same_grid(grid, scan) ? map_onto({grid.shape, {}}, from_position)
                                            : map_onto(grid, scan.to_world * from_position);
  return {nullptr, map, step.param("stop_threshold").as<float>()};
}

Plan plan_tracking(Step& step, OdfSource source, Rule rule) {
  const Grid grid = source.grid;
  const DType stop_type = step.has_input("stop_map") ? step.input("stop_map").dtype : DType::float32;
  const Value::Map constants = {{"PROBE", false}, {"STOP_T", kernel_type_of(stop_type)}};
  auto tracker = std::make_shared<TrackerPlan>(
      TrackerPlan{plan_finder(step, std::move(source), rule, constants), plan_seeds(step, grid),
                  stop_map_of(step, grid), step_length(step, grid.voxel_size())});
  Rules& rules = tracker->finder.rules;
  add_step_rules(step, tracker->step_mm, grid.voxel_size(), rules);
  if (rule == Rule::closest_peak) {
    rules.attempts = step.param("attempts").as<int>();
    rules.retries_turns = step.param("retry").as_string() == "no_peak_or_turn";
  }
  step.use("track_starts", {.constants = tracker->finder.sizes()});
  step.use("track_list");
  step.use("track_points");
  PrefixSum::use(step);

  const Value* lanes = find(tracker->finder.macros, "LANES");
  const bool suits_a_cpu = lanes != nullptr && lanes->as_int() == 1;
  Plan plan;
  plan.outputs["streamlines"] = streamlines_spec(
      grid, tracker->seeds.most, std::int64_t{tracker->planned_streamlines()} * (2 * rules.max_steps + 1));
  plan.splits = {{.axes = {{"streamlines", 0}}, .granule = suits_a_cpu ? seeds_for_a_cpu : seeds_for_a_gpu}};
  plan.scratch_bytes = [tracker](int, std::int64_t seeds) { return tracker->scratch_bytes(seeds); };
  plan.sharing = Sharing::parallel;
  plan.start = [tracker](Context& context) { return start_tracker(context, tracker); };
  return plan;
}

}  // namespace

Plan plan_bootstrap(Step& step) { return plan_tracking(step, resampled_source(step), Rule::closest_peak); }

Plan plan_track(Step& step) {
  const bool samples = step.param("method").as_string() == "probabilistic";
  return plan_tracking(step, given_source(step), samples ? Rule::sample : Rule::maximum);
}

}  // namespace kiln::tract::track
