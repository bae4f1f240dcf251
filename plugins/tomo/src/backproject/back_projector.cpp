#include "backproject/back_projector.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>

#include "backproject/grouping.hpp"
#include "common/axes.hpp"
#include "common/overlap.hpp"

namespace kiln::tomo {
namespace {

using ::tomo::Lane;
using ::tomo::Projection;
using ::tomo::projection_multiple;

// A longer run of additions in float would cost the `exact` class its accuracy.
constexpr int longest_sum = 4096;

void check_inputs(const ArraySpec& sinogram, const ArraySpec& center) {
  if (sinogram.elements() == 0) refuse("the sinogram is empty: {}", sinogram.to_string());
  if (sinogram.axes[angle_axis].coordinates.empty()) {
    refuse(
        "the sinogram has no angles; read it with tomo.read_sinogram or tomo.read, or in Python give it them "
        "with "
        "kiln.annotate(sinogram, coordinates={{0: radians}})");
  }
  if (sinogram.axes[column_axis].size > widest_detector) {
    refuse("the sinogram is {}, but may have at most {} columns; crop or bin it", sinogram.to_string(),
           widest_detector);
  }
  if (center.rank() == 1 && center.axes[0].size != sinogram.axes[row_axis].size) {
    refuse("there are {} centres for {} rows", center.axes[0].size, sinogram.axes[row_axis].size);
  }
}

/// Holds the field of view about any centre that `center` may turn out to be.
int side_for_field(const ArraySpec& center, int columns) {
  const Value* range = find(center.attributes, "range");
  if (range == nullptr) return 2 * columns;
  int side = 0;
  for (const Value& end : range->as_list()) side = std::max(side, Overlap(end.as_number(), columns).side());
  return side;
}

std::int64_t most_groups(const BackProjector::Setup& setup, std::int64_t rows) {
  return setup.per_row ? rows : ceil_div(rows, setup.lanes);
}

}  // namespace

BackProjector::Setup BackProjector::declare(Step& step) {
  return declare(step, step.input("sinogram"), step.input("center"), /*half_acquisition=*/false);
}

BackProjector::Setup BackProjector::declare(Step& step, const ArraySpec& sinogram, const ArraySpec& center,
                                            bool half_acquisition) {
  check_inputs(sinogram, center);
  const int columns = static_cast<int>(sinogram.axes[column_axis].size);
  Setup setup{
      .table = make_projection_table(radians_of(sinogram), weighting_of(step), period_of(half_acquisition)),
      .angles = sinogram.axes[angle_axis].size,
      .rows = sinogram.axes[row_axis].size,
      .columns = half_acquisition ? 2 * columns : columns,
      .per_row = center.rank() == 1};
  setup.field = half_acquisition ? side_for_field(center, columns) : columns;
  setup.size = step.param("size").is_null() ? setup.field : static_cast<int>(step.param("size").as_int());

  if (setup.size > widest_slice) {
    step.refuse_param("size", fmt::format("the slices would be {} pixels wide; give a `size` of at most {}",
                                          setup.size, widest_slice));
  }
  setup.fractions = fractions_of(center, setup.rows);
  const Value::Map macros = step.use(
      "backproject", {.facts = group_facts(step, setup.size, setup.angles, setup.rows, setup.fractions)});
  const Value& kernel = *find(macros, "KERNEL");
  const Value storage = find(macros, "STORAGE") != nullptr ? *find(macros, "STORAGE") : "float32";
  const bool on_tensor_cores = kernel == "mma" || kernel == "wgmma";
  setup.lanes = static_cast<int>(find(macros, "SLICE_BLOCK")->as_int());
  setup.stores_halves = storage != "float32";
  setup.uses_texture = kernel == "texture" || kernel == "hybrid";
  setup.bin_bytes = setup.lanes * (storage == "float16" ? 2 : 4);
  setup.max_projections =
      on_tensor_cores ? static_cast<int>(find(macros, "CACHE_BLOCK")->as_int()) : longest_sum;
  setup.planned_rows = step.item_limit().value_or(setup.rows);
  const std::int64_t full = std::min<std::int64_t>(setup.lanes, setup.rows);
  if (full > 2 * setup.planned_rows) setup.parts = full / setup.planned_rows;
  step.use("stage", {.constants = {{"LANES", setup.lanes}, {"STORAGE", storage}}});
  return setup;
}

Plan BackProjector::plan(const Step& step, const Setup& setup) {
  const ArraySpec& sinogram = step.input("sinogram");
  const Axis& rows = sinogram.axes[row_axis];
  const Axis& columns = sinogram.axes[column_axis];
  Plan plan;
  plan.outputs["volume"] = {DType::float32,
                            {{"slice", setup.rows, rows.spacing, rows.unit},
                             {"row", setup.size, columns.spacing, columns.unit},
                             {"column", setup.size, columns.spacing, columns.unit}}};
  Split by_rows{.axes = {{"sinogram", row_axis}, {"volume", 0}},
                .granule = setup.lanes == 1 ? 1 : setup.lanes * setup.fractions};
  if (setup.per_row) by_rows.axes["center"] = 0;
  plan.splits = {by_rows};
  plan.sharing = Sharing::parallel;
  return plan;
}

BackProjector::Capacity BackProjector::capacity_of(const Setup& setup, std::int64_t max_rows,
                                                   std::int64_t parts) {
  const std::int64_t all = std::ssize(setup.table.projections);
  const int bins = 2 * reach_of(setup.size);
  const std::int64_t launches = std::max(ceil_div(all, setup.max_projections), parts);
  const std::int64_t projections = round_up(ceil_div(all, launches), projection_multiple);
  // The limit on a texture's height also keeps the groups within a grid's.
  const std::int64_t groups =
      std::min(ceil_div(max_rows, setup.lanes), TextureSpec::max_height / projections);
  return {static_cast<int>(groups), static_cast<int>(projections), bins,
          static_cast<std::size_t>(groups * projections * bins * setup.bin_bytes)};
}

std::size_t BackProjector::scratch_bytes(const Setup& setup, std::int64_t max_rows) {
  const std::int64_t groups = most_groups(setup, max_rows);
  // If memory allows only smaller slabs than a group, the step is planned again for them. What that will need
  // is the answer here, or the search for the slabs' size would settle on too few rows.
  const std::int64_t parts =
      std::max(setup.parts, std::min<std::int64_t>(setup.lanes, setup.planned_rows) / max_rows);
  return capacity_of(setup, max_rows, parts).bytes +
         buffer_bytes<Projection>(std::ssize(setup.table.projections)) +
         buffer_bytes<Lane>(groups * setup.lanes) + buffer_bytes<double>(groups) +
         buffer_bytes<float>(max_rows) + RepairCounters::scratch_bytes;
}

bool BackProjector::works_in_place(const Setup& setup, std::int64_t max_rows) {
  const Capacity capacity = capacity_of(setup, max_rows, setup.parts);
  return capacity.projections >= std::ssize(setup.table.projections) &&
         capacity.groups >= most_groups(setup, max_rows) &&
         setup.angles * setup.columns <= std::int64_t{setup.size} * setup.size;
}

BackProjector::BackProjector(Context& context, const Setup& setup, std::int64_t max_rows)
    : context_(context),
      setup_(setup),
      capacity_(capacity_of(setup, max_rows, setup.parts)),
      projections_(context.upload(setup.table.projections)),
      lanes_(context.allocate(most_groups(setup, max_rows) * setup.lanes * sizeof(Lane))),
      axes_(context.allocate(most_groups(setup, max_rows) * sizeof(double))),
      peaks_(context.allocate(max_rows * sizeof(float))),
      staged_(context.allocate(capacity_.bytes)),
      flaws_(context, {{"unusable_samples", "filtered samples that are not finite were taken as zero"}}) {
  if (!setup.uses_texture) return;
  // Interpolation may touch the row after the last one staged, with a weight of zero.
  context.fill(staged_.data(), 0, staged_.bytes());
  texture_ = context.make_texture({.data = staged_.data(),
                                   .dtype = setup.stores_halves ? DType::float16 : DType::float32,
                                   .channels = setup.lanes,
                                   .width = capacity_.bins,
                                   .height = std::int64_t{capacity_.groups} * capacity_.projections,
                                   .pitch_bytes = std::int64_t{capacity_.bins} * setup.bin_bytes});
}

SliceGroups BackProjector::upload_groups(const ArrayView& center, std::int64_t rows) {
  SliceGroups groups = group_slices(centers_of(center, rows), setup_.lanes, capacity_.bins / 2);
  context_.upload(lanes_.data(), groups.lanes.data(), groups.lanes.size() * sizeof(Lane));
  context_.upload(axes_.data(), groups.axes.data(), groups.axes.size() * sizeof(double));
  return groups;
}

void BackProjector::apply(const float* filtered, const Slab& slab, double radius) {
  const ArrayView& volume = slab.output("volume");
  const std::int64_t rows = volume.shape[0];
  const int all_groups = static_cast<int>(upload_groups(slab.input("center"), rows).axes.size());
  const Range counted = owned_items(context_, slab, rows);
  const int all_projections = static_cast<int>(setup_.table.projections.size());
  // For throughput: the useful work, spread over what is staged, padding included.
  const double updates_per_line =
      static_cast<double>(volume.elements() * setup_.angles) / all_groups / all_projections;

  for (int group = 0; group < all_groups; group += capacity_.groups) {
    const int groups = std::min(capacity_.groups, all_groups - group);
    for (int first = 0; first < all_projections; first += capacity_.projections) {
      const ::tomo::Batch batch{.staged = staged_.data(),
                                .projections = projections_.as<Projection>() + first,
                                .lanes = lanes_.as<Lane>() + std::int64_t{group} * setup_.lanes,
                                .axes = axes_.as<double>() + group,
                                .peaks = peaks_.as<float>(),
                                .volume = volume.as<float>(),
                                .projection_count = std::min(capacity_.projections, all_projections - first),
                                .bins = capacity_.bins,
                                .size = setup_.size,
                                .gain = static_cast<float>(setup_.table.gain),
                                .accumulate = first > 0,
                                .radius = static_cast<float>(radius)};
      const std::vector<NamedArgument> arguments{
          {"batch", batch},
          {"texture", texture_ ? texture_->handle() : 0},
          {"sinogram", filtered},
          {"flaws", flaws_.buffer()},
          {"rows", rows},
          {"columns", setup_.columns},
          {"side", setup_.size},
          {"counted_begin", counted.begin},
          {"counted_end", counted.end},
          {"groups", groups},
          {"projections", batch.projection_count},
          {"updates", updates_per_line * groups * batch.projection_count}};
      context_.launch("stage", arguments);
      context_.launch("backproject", arguments);
    }
  }
}

}  // namespace kiln::tomo
