#include "backproject/reconstructor.hpp"

#include <fmt/core.h>

#include <kiln/sizes.hpp>
#include <numbers>
#include <vector>

#include "backproject/weighting.hpp"
#include "common/axes.hpp"
#include "common/overlap.hpp"
#include "common/units.hpp"

namespace kiln::tomo {
namespace {

std::size_t filtered_bytes(const Reconstructor::Setup& setup, std::int64_t rows) {
  if (BackProjector::works_in_place(setup.projector, rows)) return 0;
  return buffer_bytes<float>(setup.projector.angles * rows * setup.projector.columns);
}

}  // namespace

bool is_half_acquisition(const Step& step, const ArraySpec& center) {
  const Value& given = step.param("half_acquisition");
  return given.is_null() ? find(center.attributes, "half_acquisition") != nullptr : given.as_bool();
}

void check_full_turn(const Step& step, const std::vector<double>& radians) {
  const double gap = widest_gap(radians, 2 * std::numbers::pi) / degree;
  if (gap <= 120) return;
  step.refuse_param(
      "half_acquisition",
      fmt::format("half-acquisition needs a full turn, but the angles cover {:.1f} degrees", 360 - gap));
}

Reconstructor::Setup Reconstructor::declare(Step& step, const ArraySpec& sinogram, const ArraySpec& center) {
  const bool half_acquisition = is_half_acquisition(step, center);
  Setup setup{.projector = BackProjector::declare(step, sinogram, center, half_acquisition),
              .filter = RowFilter::declare(step, sinogram, half_acquisition),
              .mask = CircularMask::declare(step),
              .masks_the_field = half_acquisition && center.rank() == 0 && step.param("size").is_null()};
  const std::vector<double> radians = radians_of(sinogram);
  if (half_acquisition) check_full_turn(step, radians);
  warn_of_angles(step, radians, period_of(half_acquisition));
  return setup;
}

std::size_t Reconstructor::scratch_bytes(const Setup& setup, std::int64_t max_rows) {
  return RowFilter::scratch_bytes(setup.filter, max_rows) + filtered_bytes(setup, max_rows) +
         BackProjector::scratch_bytes(setup.projector, max_rows);
}

Reconstructor::Reconstructor(Context& context, const Setup& setup, std::int64_t max_rows)
    : context_(context),
      setup_(setup),
      filter_(context, setup.filter, max_rows),
      projector_(context, setup.projector, max_rows) {
  if (const std::size_t bytes = filtered_bytes(setup, max_rows); bytes > 0)
    filtered_ = context.allocate(bytes);
}

double Reconstructor::mask_radius(const ArrayView& center) const {
  if (!setup_.mask) return 0;
  return setup_.mask->radius(setup_.masks_the_field
                                 ? Overlap(*center.as<double>(), setup_.filter.columns).field
                                 : setup_.projector.size);
}

void Reconstructor::apply(const Slab& slab) {
  const ArrayView& volume = slab.output("volume");
  float* rows = filtered_.bytes() > 0 ? filtered_.as<float>() : volume.as<float>();
  filter_.apply(slab, rows, projector_.peaks());

  const ArrayView& given = slab.input("center");
  std::vector<double> centers(given.as<double>(), given.as<double>() + given.elements());
  for (double& center : centers) center = filter_.center_in_output(center);
  Slab filtered = slab;
  filtered.inputs.at("center").data = centers.data();
  const double radius = mask_radius(given);
  projector_.apply(rows, filtered, radius);
  if (setup_.mask) setup_.mask->apply(context_, volume, volume, radius);
}

void Reconstructor::finish() const {
  filter_.finish();
  projector_.finish();
}

void Reconstructor::save(State& state) const {
  filter_.save(state);
  projector_.save(state);
}

void Reconstructor::restore(const State& state) {
  filter_.restore(state);
  projector_.restore(state);
}

}  // namespace kiln::tomo
