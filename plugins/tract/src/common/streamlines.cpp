#include "common/streamlines.hpp"

#include <array>
#include <kiln/error.hpp>

namespace kiln::tract {

ArraySpec streamlines_spec(const std::optional<Grid>& reference, std::int64_t items,
                           std::int64_t planned_points) {
  ArraySpec spec{DType::float32, {{"seed", items}, {"point", planned_points}, {"xyz", 3}}};
  spec.is_ragged = true;
  if (reference) {
    spec.affine = reference->to_world.rows;
    set(spec.attributes, "grid_shape", Value::list_of(reference->shape));
  }
  return spec;
}

void require_streamlines(const ArraySpec& streamlines) {
  if (streamlines.rank() != 3 || streamlines.axes[2].size != 3) {
    refuse("streamlines are lists of points with three coordinates, not {}", streamlines.to_string());
  }
}

Grid reference_grid(const ArraySpec& streamlines) {
  require_streamlines(streamlines);
  const Value* shape = find(streamlines.attributes, "grid_shape");
  if (shape == nullptr || !streamlines.affine) {
    refuse(
        "this needs the scan's grid, which the tractogram's file does not record; connect an image to the "
        "input "
        "`reference` of tract.read_tractogram");
  }
  const Grid grid{shape->as<std::array<std::int64_t, 3>>(), {*streamlines.affine}};
  return grid_of(grid.spec(DType::uint8), "the streamlines' grid");
}

Grid map_grid(const Step& step) {
  require_streamlines(step.input("streamlines"));
  return step.has_input("reference") ? grid_of(step.input("reference"), "the reference")
                                     : reference_grid(step.input("streamlines"));
}

}  // namespace kiln::tract
