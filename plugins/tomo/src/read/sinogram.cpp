#include "common/axes.hpp"
#include "formats/array_files.hpp"
#include "kiln/error.hpp"
#include "read/angles.hpp"
#include "read/frames.hpp"
#include "read/limits.hpp"
#include "read/read.hpp"

namespace kiln::tomo {

Plan plan_read_sinogram(Step& step) {
  const Value& dataset = step.param("dataset");
  const Frames array =
      formats::open_array(step.path("path"), {.dataset = dataset.is_null() ? "" : dataset.as_string()});
  check_scan_size(*array);
  name_files(step, *array);
  check_frames(*array, 2, "(angle, column) or (angle, row, column)");
  const Frames stack = as_stack(array, row_axis);
  const std::int64_t count = stack->spec().axes[frame_axis].size;

  const std::optional<SourceAngles> angles = angles_from_params(step, count);
  if (!angles)
    refuse("{} needs the angles of its {} projections; set `angles` or `angle_range`", array->name(), count);
  if (std::ssize(angles->values) != count) {
    refuse("{} has {} angles, but {} has {} projections: it holds {}, and the first axis is the angle",
           angles->source, angles->values.size(), array->name(), count, array->spec().to_string());
  }

  const Region region = region_from_params(step, *stack);
  const auto detector_axis = [&](const char* name, int axis, std::int64_t size) {
    const Axis& stored = stack->spec().axes[axis];
    return Axis{name, size, stored.spacing, stored.unit};
  };
  const ArraySpec spec{DType::float32,
                       {make_angle_axis(step, *angles), detector_axis("row", row_axis, region.rows.size()),
                        detector_axis("column", column_axis, region.columns.size())}};
  return plan_frames({{"sinogram", spec, select_frames(stack, all_frames(count), region)}},
                     {{"projections", count}});
}

}  // namespace kiln::tomo
