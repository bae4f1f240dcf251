// Projection angles, from a step's parameters or from a scan's file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/array_reader.hpp"
#include "kiln/plan.hpp"

namespace kiln::tomo {

struct SourceAngles {
  std::vector<double> values;
  std::string source;     ///< For messages.
  std::string unit = {};  ///< As the source spells it; empty if it does not.
};

/// Refuses an array with more than one long axis.
std::vector<double> read_angle_list(const formats::ArrayReader& array);

/// What the parameters `angles`, or `angle_range` and `endpoint`, give for `count` projections, if any is
/// set.
std::optional<SourceAngles> angles_from_params(const Step& step, std::int64_t count);

/// The axis `angle`, in radians. The parameter `angle_unit` overrides the source's unit, and with neither it
/// is degrees. Refuses NaN and fill values, and warns of a span that suggests the other unit.
Axis make_angle_axis(Step& step, SourceAngles angles);

}  // namespace kiln::tomo
