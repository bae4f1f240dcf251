#include "common/axes.hpp"

#include <algorithm>

#include "common/units.hpp"
#include "kiln/error.hpp"

namespace kiln::tomo {

std::vector<double> radians_of(const ArraySpec& sinogram) {
  const Axis& axis = sinogram.axes[angle_axis];
  std::vector<double> angles = axis.coordinates;
  const std::optional<double> unit = axis.unit.empty() ? 1 : radians_in(axis.unit);
  for (double& angle : angles) {
    if (!unit) {
      refuse("the first axis of {} must hold the angles, but its unit is '{}'", sinogram.to_string(),
             axis.unit);
    }
    if (!can_be_angle(angle)) refuse("the sinogram has the angle {}", angle);
    angle *= *unit;
  }
  return angles;
}

void check_same_frames(std::string_view port, const ArraySpec& frames, const ArraySpec& projections) {
  Shape expected = projections.shape();
  expected[0] = frames.axes[0].size;
  if (frames.shape() == expected) return;
  refuse("the {} are {}, but the projections are {}; their rows and columns must agree", port,
         frames.to_string(), projections.to_string());
}

}  // namespace kiln::tomo
