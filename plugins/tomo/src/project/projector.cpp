#include "project/projector.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/sizes.hpp>

#include "backproject/geometry.hpp"
#include "backproject/grouping.hpp"

namespace kiln::tomo {
namespace {

/// The groups that are staged at once: several only where one would not fill a GPU.
int staged_groups_of(const Projector::Setup& setup, std::int64_t max_rows) {
  constexpr std::int64_t enough_pixels = std::int64_t{1} << 22;
  constexpr std::int64_t deepest_grid = 4096;
  const std::int64_t enough = ceil_div(enough_pixels, std::int64_t{setup.size} * setup.size);
  return static_cast<int>(std::min({ceil_div(max_rows, setup.lanes), enough, deepest_grid}));
}

std::size_t staged_slice_bytes(const Projector::Setup& setup, std::int64_t max_rows) {
  const std::int64_t side = setup.size + 2 * ::tomo::image_border;
  return buffer_bytes<char>(staged_groups_of(setup, max_rows) * side * side * setup.pixel_bytes);
}

int macro_or_zero(const Value::Map& macros, std::string_view name) {
  const Value* value = find(macros, name);
  return value != nullptr ? static_cast<int>(value->as_int()) : 0;
}

}  // namespace

Projector::Setup Projector::declare(Step& step, Setup setup) {
  const Value::Map macros = step.use(
      "project",
      {.facts = group_facts(step, setup.size, std::ssize(setup.radians), setup.rows, setup.fractions)});
  const Value storage = find(macros, "STORAGE") != nullptr ? *find(macros, "STORAGE") : "float32";
  setup.tile = {macro_or_zero(macros, "TILE_BINS"), macro_or_zero(macros, "TILE_VIEWS"),
                macro_or_zero(macros, "SLOT_PIXELS"), macro_or_zero(macros, "STRIP_LINES")};
  setup.lanes = macro_or_zero(macros, "SLICE_BLOCK");
  setup.stores_halves = storage != "float32";
  // Floats are staged twice, the second time transposed.
  setup.pixel_bytes = setup.lanes * (storage == "float16" ? 2 : storage == "split" ? 4 : 8);
  step.use("stage_slices", {.constants = {{"LANES", setup.lanes}, {"STORAGE", storage}}});
  return setup;
}

// In the worst case each angle is a fan, and each row a group.
std::size_t Projector::scratch_bytes(const Setup& setup, std::int64_t max_rows) {
  const std::int64_t angles = std::ssize(setup.radians);
  return staged_slice_bytes(setup, max_rows) + buffer_bytes<::tomo::View>(angles) +
         buffer_bytes<::tomo::Fan>(angles) + buffer_bytes<::tomo::Lane>(max_rows * setup.lanes) +
         buffer_bytes<double>(max_rows) + buffer_bytes<float>(max_rows) + RepairCounters::scratch_bytes;
}

Projector::Projector(Context& context, const Setup& setup, std::int64_t max_rows)
    : context_(context),
      setup_(setup),
      table_(make_fan_table(setup.radians, setup.size, setup.tile)),
      staged_groups_(staged_groups_of(setup, max_rows)),
      views_(context.upload(table_.views)),
      fans_(context.upload(table_.fans)),
      lanes_(context.allocate(max_rows * setup.lanes * sizeof(::tomo::Lane))),
      axes_(context.allocate(max_rows * sizeof(double))),
      peaks_(context.allocate(max_rows * sizeof(float))),
      staged_(context.allocate(staged_slice_bytes(setup, max_rows))),
      flaws_(context, {{"unusable_voxels", "voxels that are not finite were taken as zero"}}) {
  context.fill(staged_.data(), 0, staged_.bytes());  // For the borders, which nothing writes again.
}

void Projector::apply(const float* volume, std::span<const double> centers, float* sinogram, Range counted) {
  const SliceGroups groups = group_slices(centers, setup_.lanes, /*reach=*/0);
  context_.upload(lanes_.data(), groups.lanes.data(), groups.lanes.size() * sizeof(::tomo::Lane));
  context_.upload(axes_.data(), groups.axes.data(), groups.axes.size() * sizeof(double));
  context_.fill(sinogram, 0, setup_.radians.size() * centers.size() * setup_.columns * sizeof(float));

  const auto [lowest, highest] = std::ranges::minmax(centers);
  const int reach = reach_of(setup_.size);
  const int first_bin = std::clamp(-static_cast<int>(std::ceil(highest)), -reach, reach - 1);
  const int end_bin = std::clamp(setup_.columns - static_cast<int>(std::floor(lowest)), first_bin + 1, reach);
  const int all_groups = static_cast<int>(groups.axes.size());
  // For throughput: the useful work, spread over the groups and the strips.
  const double updates = static_cast<double>(setup_.size) * setup_.size *
                         static_cast<double>(setup_.radians.size() * centers.size()) / all_groups /
                         static_cast<double>(table_.fans_in_strip.size());

  for (int group = 0; group < all_groups; group += staged_groups_) {
    const int count = std::min(staged_groups_, all_groups - group);
    ::tomo::Casting casting{.staged = staged_.data(),
                            .views = views_.as<::tomo::View>(),
                            .fans = fans_.as<::tomo::Fan>(),
                            .lanes = lanes_.as<::tomo::Lane>() + std::int64_t{group} * setup_.lanes,
                            .axes = axes_.as<double>() + group,
                            .peaks = peaks_.as<float>(),
                            .sinogram = sinogram,
                            .fan_count = 0,
                            .strip = 0,
                            .size = setup_.size,
                            .rows = static_cast<int>(centers.size()),
                            .columns = setup_.columns,
                            .first_bin = first_bin,
                            .end_bin = end_bin};
    context_.launch("stage_slices", {{"casting", casting},
                                     {"volume", volume},
                                     {"flaws", flaws_.buffer()},
                                     {"counted_begin", counted.begin},
                                     {"counted_end", counted.end},
                                     {"lines", setup_.size},
                                     {"groups", count}});
    for (const int fans : table_.fans_in_strip) {
      casting.fan_count = fans;
      context_.launch("project", {{"casting", casting},
                                  {"bunch", ::tomo::fans_in_bunch},
                                  {"fans", fans},
                                  {"tiles", table_.tiles},
                                  {"bins", end_bin - first_bin},
                                  {"groups", count},
                                  {"updates", updates * count}});
      ++casting.strip;
    }
  }
}

}  // namespace kiln::tomo
