// Parameters that a manifest cannot check alone. Each function refuses at the parameter's place in the
// pipeline.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "kiln/plan.hpp"

namespace kiln {

/// Two numbers, the smaller first.
std::array<double, 2> rising_pair_param(const Step& step, std::string_view name);

/// An axis of `array`, given by its name or its index, which counts from the end if negative.
int axis_param(const Step& step, std::string_view name, const ArraySpec& array);

/// One such axis or a list of them, in the order given, and none twice. Empty if the parameter is not given.
std::vector<int> axes_param(const Step& step, std::string_view name, const ArraySpec& array);

/// A list of `rank` values, from a parameter that gives one for all axes or one for each.
Value per_axis_param(const Step& step, std::string_view name, int rank);

}  // namespace kiln
