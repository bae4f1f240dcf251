#include "solve/solver.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>

namespace kiln::eikonal {
namespace {

constexpr std::int64_t most_tiles = std::int64_t{1} << 30;

std::array<std::int64_t, 3> tile_shape_of(const Value::Map& macros) {
  const auto macro = [&](std::string_view name) { return find(macros, name)->as_int(); };
  const std::int64_t y = macro("TILE_Y");
  const std::int64_t x = macro("TILE_X");
  return {find(macros, "PPT") != nullptr ? macro("PPT") * 32 / (y * x) : macro("TILE_Z"), y, x};
}

/// Enough to keep the device busy.
std::int64_t fields_to_fill(const Value::Map& macros, std::int64_t nodes) {
  const bool is_for_a_cpu = member(macros, "KERNEL") == Value("serial");
  return is_for_a_cpu ? std::clamp<std::int64_t>((1 << 21) / nodes, 1, 8)
                      : std::clamp<std::int64_t>((1 << 24) / nodes, 1, 1024);
}

const void* data_of(const Slab& slab, std::string_view port) {
  return slab.inputs.contains(port) ? slab.input(port).data : nullptr;
}

Progress fresh_progress() {
  Progress progress{};
  for (Progress::List& list : progress.list) list.earliest = ~0U;
  progress.bad_speed = progress.bad_level = progress.blocked_seed = progress.blocked_source = nothing;
  progress.too_fast = progress.too_late = nothing;
  return progress;
}

std::string_view remedy_for_range(DType real) {
  return real == DType::float32 ? "use other units, or `dtype: float64`" : "use other units";
}

/// Kernels multiply each speed by one over the smallest spacing.
void check_unit(double unit, DType real) {
  const double least =
      real == DType::float32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  if (unit < least || unit > 1 / least)
    refuse("the spacing {} is beyond the range of the times' type; {}", unit, remedy_for_range(real));
}

}  // namespace

SolverPlan::SolverPlan(Step& step, Domain grid, const Request& request)
    : domain(std::move(grid)),
      real(request.real),
      seeding(request.seeding),
      stop(step.param("stop").value_or(std::numeric_limits<double>::infinity())),
      tolerance(step.param("tolerance").as_number()),
      nan_is_wall(step.param("nan") == "wall") {
  domain.require_same_nodes(step, "speed");
  domain.require_same_nodes(step, "mask");
  check_unit(domain.grid().unit, real);
  if (seeding != Seeding::points && stop < 0)
    step.refuse_param("stop", "fronts start at 0, so a `stop` below 0 would leave every node unreached");
  const std::int64_t order = step.param("order").as_int();
  const std::pair<std::string, Value> real_type{"REAL", kernel_type_of(real)};
  const std::pair<std::string, Value> image_type{"IMAGE_TYPE", kernel_type_of(request.image)};
  const DType mask = step.has_input("mask") ? step.input("mask").dtype : DType::uint8;

  step.use("open", {.constants = {real_type, {"MASK_TYPE", kernel_type_of(mask)}}});
  if (seeding == Seeding::points) {
    step.use("seed_points", {.constants = {real_type}});
  } else if (seeding == Seeding::plane) {
    step.use("seed_plane", {.constants = {real_type}});
  } else {
    step.use(seeding == Seeding::image ? "seed_image" : "seed_level_set",
             {.constants = {real_type, image_type}});
  }
  const DType signs = seeding == Seeding::level_set ? request.image : DType::uint8;
  step.use("finish", {.constants = {real_type, {"IMAGE_TYPE", kernel_type_of(signs)}}});
  const Value::Map macros = step.use(
      "solve",
      {.constants = {real_type,
                     {"DIMENSIONS", domain.dimensions()},
                     {"ORDER", order},
                     {"FACTORED", request.factored},
                     {"HAS_SPEED", step.has_input("speed")},
                     {"EQUAL_SPACING", order == 1 && !request.factored && domain.has_cubic_cells()}},
       .facts = {{"real_bytes", size_of(real)}, {"nodes", domain.grid().nodes}, {"fields", request.fields}}});
  const auto tile = tile_shape_of(macros);
  for (int axis = 0; axis < 3; ++axis) {
    tiling.tile[axis] = static_cast<int>(tile.at(axis));
    tiling.count[axis] = static_cast<int>(ceil_div(domain.grid().size[axis], tile.at(axis)));
  }
  // Kernels number the tiles, and the nodes around one tile, in 32 bits.
  const std::int64_t layer = domain.grid().nodes / domain.grid().size[0];
  if (tiles_per_field() > most_tiles || layer * (tile[0] + 2 * order) > std::numeric_limits<int>::max())
    refuse("the grid {} is too wide; make its longest axis the first", domain.array(real).to_string());

  fields_at_once = std::min(fields_to_fill(macros, domain.grid().nodes), most_tiles / tiles_per_field());

  // One path may wind through every tile many times, with two rounds for each visit.
  const std::int64_t generous =
      (10'000 + 256 * tiles_per_field()) * (order == 2 || request.factored ? 10 : 1);
  max_rounds = step.param("max_rounds").value_or(generous);
}

std::int64_t SolverPlan::tiles_per_field() const {
  return std::int64_t{tiling.count[0]} * tiling.count[1] * tiling.count[2];
}

std::size_t SolverPlan::scratch_bytes(std::int64_t fields, std::int64_t sources) const {
  const std::int64_t tiles = fields * tiles_per_field();
  return buffer_bytes<Progress>(1) + buffer_bytes<unsigned>(tiles * lists) +
         buffer_bytes<unsigned long long>(tiles) + buffer_bytes<Field>(fields) +
         buffer_bytes<Source>(sources);
}

void Fronts::add_field(const SolverPlan& plan, std::span<const Site> points) {
  const double start = std::ranges::min(points, {}, &Site::start).start;
  for (const Site& site : points) {
    sources.push_back(
        {plan.domain.point_at(site.index), site.start - start, static_cast<int>(fields.size())});
    sites.push_back(&site);
  }
  fields.push_back({start, plan.stop - start, sources.back().point, static_cast<double>(points[0].label)});
}

void Fronts::add_field(const SolverPlan& plan, int label) {
  fields.push_back({0, plan.stop, {}, static_cast<double>(label)});
}

Solver::Solver(Context& context, SolverPlan plan, std::int64_t fields, std::int64_t sources)
    : context_(context),
      plan_(std::move(plan)),
      progress_(context.allocate(sizeof(Progress))),
      tiles_(context.allocate(fields * plan_.tiles_per_field() * lists * sizeof(unsigned))),
      claims_(context.allocate(fields * plan_.tiles_per_field() * sizeof(unsigned long long))),
      fields_(context.allocate(fields * sizeof(Field))),
      sources_(context.allocate(sources * sizeof(Source))) {}

void Solver::solve(const Slab& slab, const Fronts& fronts, void* times) {
  const std::int64_t tiles = std::ssize(fronts.fields) * plan_.tiles_per_field();
  Queue queue = plan_.tiling;
  queue.progress = progress_.as<Progress>();
  queue.tiles = tiles_.as<unsigned>();
  queue.claims = claims_.as<unsigned long long>();
  queue.capacity = static_cast<unsigned>(tiles);
  std::vector<NamedArgument> arguments = {
      {"grid", plan_.domain.grid()},
      {"nodes", plan_.domain.grid().nodes},
      {"tiles", tiles},
      {"queue", queue},
      {"progress", progress_},
      {"speed", data_of(slab, "speed")},
      {"mask", data_of(slab, "mask")},
      {"times", times},
      {"fields", fields_},
      {"field_count", static_cast<int>(fronts.fields.size())},
      {"sources", sources_},
      {"source_count", static_cast<int>(fronts.sources.size())},
      {"hold", fronts.hold},
      {"image", fronts.image},
      {"signs", plan_.seeding == Seeding::level_set ? fronts.image : nullptr},
      {"level", fronts.level},
      {"tolerance", plan_.tolerance}};

  const Progress progress = fresh_progress();
  context_.upload(progress_.data(), &progress, sizeof progress);
  context_.launch("open", arguments);
  context_.upload(fields_.data(), fronts.fields.data(), fronts.fields.size() * sizeof(Field));
  context_.fill(claims_.data(), 0xff, tiles * sizeof(unsigned long long));
  if (plan_.seeding == Seeding::points) {
    context_.upload(sources_.data(), fronts.sources.data(), fronts.sources.size() * sizeof(Source));
    context_.launch("seed_points", arguments);
  } else if (plan_.seeding == Seeding::plane) {
    arguments.insert(arguments.end(), {{"plane", fronts.plane},
                                       {"plane_nodes", plan_.domain.grid().nodes / fronts.plane.count}});
    context_.launch("seed_plane", arguments);
  } else {
    context_.launch(plan_.seeding == Seeding::image ? "seed_image" : "seed_level_set", arguments);
  }
  run_rounds(arguments, fronts);
  context_.launch("finish", arguments);
  refuse_overflow(download_progress());
  solved_tiles_ += tiles;
}

void Solver::run_rounds(const std::vector<NamedArgument>& arguments, const Fronts& fronts) {
  while (true) {
    context_.launch("solve", arguments);
    const Progress progress = download_progress();
    refuse_bad_input(progress, fronts);
    if (progress.stalled != 0)
      fail("the solver gave up waiting for one of its blocks; is the device overloaded?");
    const unsigned waiting = progress.list[0].length + progress.list[1].length;
    const auto rounds = static_cast<std::int64_t>(progress.rounds);
    if (rounds > plan_.max_rounds) {
      fail("the times did not converge in {} rounds; `max_rounds` raises that limit", plan_.max_rounds);
    }
    if (waiting == 0) {
      rounds_ += rounds;
      visits_ += static_cast<std::int64_t>(progress.visits);
      sweeps_ += static_cast<std::int64_t>(progress.sweeps);
      return;
    }
    context_.fill(progress_.data(), 0, offsetof(Progress, list));
  }
}

void Solver::refuse_bad_input(const Progress& progress, const Fronts& fronts) const {
  const Domain& domain = plan_.domain;
  if (progress.bad_speed != nothing && !plan_.nan_is_wall) {
    refuse(
        "the speed at index {} is NaN or infinite; mask it, or set `nan: wall` to make walls of all such "
        "nodes",
        domain.describe_node(progress.bad_speed));
  }
  if (progress.too_fast != nothing) {
    refuse("the speed at index {} is so high that the time to cross a cell underflows; {}",
           domain.describe_node(progress.too_fast), remedy_for_range(plan_.real));
  }
  refuse_overflow(progress);
  if (progress.bad_level != nothing)
    refuse("the image at index {} is NaN or infinite; mask it", domain.describe_node(progress.bad_level));
  constexpr const char* in_wall = "is in a wall: the speed there is not above 0, or it is masked";
  if (progress.blocked_source != nothing)
    refuse("{} {}", fronts.sites.at(progress.blocked_source)->description, in_wall);
  if (progress.blocked_seed != nothing)
    refuse("the source at index {} of `seeds` {}", domain.describe_node(progress.blocked_seed), in_wall);
  if (progress.rounds > 0) return;
  if (plan_.seeding == Seeding::plane) refuse("there is no source: all of `source_plane` lies in walls");
  if (plan_.seeding == Seeding::image) refuse("there is no source: `seeds` marks no node");
  refuse("the image has no boundary: all open nodes lie on one side; check `level`");
}

void Solver::refuse_overflow(const Progress& progress) const {
  if (progress.too_late == nothing) return;
  refuse("the time at index {} overflows; {}, or mask the nodes that are nearly walls",
         plan_.domain.describe_node(progress.too_late), remedy_for_range(plan_.real));
}

Progress Solver::download_progress() const { return context_.download<Progress>(progress_.data()); }

double Solver::latest() { return std::bit_cast<double>(download_progress().latest); }

State Solver::save() const {
  State state;
  state.put("rounds", rounds_);
  state.put("visits", visits_);
  state.put("sweeps", sweeps_);
  state.put("solved_tiles", solved_tiles_);
  return state;
}

void Solver::restore(const State& state) {
  rounds_ += state.get<std::int64_t>("rounds");
  visits_ += state.get<std::int64_t>("visits");
  sweeps_ += state.get<std::int64_t>("sweeps");
  solved_tiles_ += state.get<std::int64_t>("solved_tiles");
}

void Solver::report() const {
  const auto tiles = static_cast<double>(std::max<std::int64_t>(solved_tiles_, 1));
  const auto per_tile = [&](std::int64_t count) {
    return std::round(static_cast<double>(count) / tiles * 100) / 100;
  };
  context_.report("rounds", rounds_);
  context_.report("visits_per_tile", per_tile(visits_));
  context_.report("sweeps_per_tile", per_tile(sweeps_));
}

}  // namespace kiln::eikonal
