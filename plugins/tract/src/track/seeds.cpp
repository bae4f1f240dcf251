#include "track/seeds.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>

#include "common/vector_table.hpp"
#include "formats/convert.hpp"
#include "kiln/parts.hpp"

namespace kiln::tract::track {
namespace {

// The generator's counter has 40 bits for a seed point's number.
constexpr std::int64_t most_seeds = std::int64_t{1} << 40;

// Whatever is far off, or NaN, becomes a place that is outside every image.
int to_fixed_point(double coordinate) {
  const bool fits = coordinate > -1 && coordinate < Position::largest_size;
  return static_cast<int>(std::lrint((fits ? coordinate : -1) * Position::one));
}

Position fixed_position(const Vector& at) {
  return {to_fixed_point(at[0]), to_fixed_point(at[1]), to_fixed_point(at[2])};
}

std::vector<Position> read_seed_table(const std::filesystem::path& path, const Affine& world_to_scan) {
  std::vector<Position> positions;
  for (const Vector& point : VectorTable(path, {"x", "y", "z"}, VectorTable::Layout::rows).vectors())
    positions.push_back(fixed_position(world_to_scan(point)));
  return positions;
}

// At most one of the ways to say how many; empty if there is none.
std::string_view given_number(const Step& step) {
  std::string_view given;
  for (const std::string_view name : {"seeds_per_axis", "seeds_per_voxel", "seed_count"}) {
    if (!step.has_param(name)) continue;
    if (!given.empty()) step.refuse_param(name, fmt::format("give either `{}` or `{}`", given, name));
    given = name;
  }
  return given;
}

void plan_mask_seeds(Step& step, const Grid& scan, std::string_view number, SeedPlan& plan) {
  const Grid mask = grid_of_volume(step.input("seeds"), "the input 'seeds'");
  if (mask.voxels() > INT32_MAX) refuse("the input 'seeds' has 2^31 voxels or more");
  const Affine to_scan = same_grid(mask, scan) ? Affine{} : plan.world_to_scan * mask.to_world;
  std::copy_n(to_scan.rows.begin(), std::size(plan.seeding.to_scan), plan.seeding.to_scan);
  std::copy_n(mask.shape.begin() + 1, 2, plan.seeding.shape);
  plan.threshold = step.param("seed_threshold").as_number();
  plan.mask_voxels = mask.voxels();

  const std::int64_t given = number.empty() ? 1 : step.param(number).as_int();
  if (number == "seed_count") {
    plan.seeding.kind = Seeding::Kind::random;
    plan.most = given;
  } else {
    const bool is_random = number == "seeds_per_voxel";
    plan.seeding.kind = is_random ? Seeding::Kind::random_in_each : Seeding::Kind::lattice;
    plan.seeding.per_voxel = static_cast<int>(given);
    plan.per_voxel = is_random ? given : given * given * given;
    plan.most = std::clamp<std::int64_t>(plan.per_voxel * mask.voxels(), 1, most_seeds);
  }
  step.use("track_seeds");
}

}  // namespace

void require_points(const ArraySpec& points, std::string_view port) {
  if (points.rank() != 2 || points.axes[1].size != 3)
    refuse("the input '{}' must hold a row of x, y and z for each point, but is {}", port,
           points.to_string());
}

std::vector<Position> positions_of(const ArrayView& points, Range rows, const Affine& world_to_scan) {
  void* first = points.as<std::byte>() + 3 * rows.begin * size_of(points.dtype);
  std::vector<Position> positions;
  positions.reserve(rows.size());
  Vector point{};
  formats::visit_values(whole_view(first, points.dtype, {rows.size(), 3}), [&](std::int64_t i, double value) {
    point[i % 3] = value;
    if (i % 3 == 2) positions.push_back(fixed_position(world_to_scan(point)));
    return true;
  });
  return positions;
}

SeedPlan plan_seeds(Step& step, const Grid& scan) {
  const bool has_file = step.has_param("seed_table");
  if (!has_file && !step.has_input("seeds"))
    refuse("give the seed points either as the input 'seeds' or in the file `seed_table`");
  SeedPlan plan;
  plan.world_to_scan = scan.to_world.inverse();
  plan.is_list = has_file || step.input("seeds").rank() == 2;
  const std::string_view number = given_number(step);
  if (!plan.is_list) {
    plan_mask_seeds(step, scan, number, plan);
    return plan;
  }
  if (!number.empty())
    step.refuse_param(number, fmt::format("`{}` is for a mask, not a list of points", number));
  if (has_file) {
    plan.listed = read_seed_table(step.path("seed_table"), plan.world_to_scan);
    plan.most = std::ssize(plan.listed);
  } else {
    require_points(step.input("seeds"), "seeds");
    plan.most = step.input("seeds").axes[0].size;
    if (plan.most == 0) refuse("the input 'seeds' lists no points");
  }
  return plan;
}

SeedSource::SeedSource(Context& context, const SeedPlan& plan, const Slab& slab)
    : context_(context), plan_(plan), seeding_(plan.seeding), count_(plan.most) {
  if (plan.is_list) return;
  std::vector<unsigned> voxels;
  formats::visit_values(slab.input("seeds"), [&](std::int64_t voxel, double value) {
    if (value > plan.threshold) voxels.push_back(static_cast<unsigned>(voxel));
    return true;
  });
  if (voxels.empty())
    refuse("there are no seed points: no voxel of the input 'seeds' is above {}", plan.threshold);
  if (plan.per_voxel > 0) count_ = plan.per_voxel * std::ssize(voxels);
  if (count_ > most_seeds) refuse("there would be {} seed points, and at most 2^40 are possible", count_);
  voxels_ = context.upload(voxels);
  seeding_.voxels = voxels_.as<unsigned>();
  seeding_.voxel_count = static_cast<unsigned>(voxels.size());
}

void SeedSource::place(const Slab& slab, Range seeds, const Rules& rules, Position* positions) const {
  const std::size_t bytes = seeds.size() * sizeof(Position);
  if (!plan_.listed.empty()) return context_.upload(positions, &plan_.listed[seeds.begin], bytes);
  if (plan_.is_list)
    return context_.upload(positions, positions_of(slab.input("seeds"), seeds, plan_.world_to_scan).data(),
                           bytes);
  context_.launch("track_seeds", {{"seeding", seeding_},
                                  {"rules", rules},
                                  {"first_seed", seeds.begin},
                                  {"count", static_cast<int>(seeds.size())},
                                  {"seeds", positions}});
}

}  // namespace kiln::tract::track
