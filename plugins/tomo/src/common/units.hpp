// Angles and their units.
#pragma once

#include <cmath>
#include <numbers>
#include <optional>
#include <string_view>

namespace kiln::tomo {

/// In radians.
constexpr double degree = std::numbers::pi / 180;

/// What one of `unit` is in radians, if that is a spelling of degrees or radians.
std::optional<double> radians_in(std::string_view unit);

/// False for the fill values of frames that were never taken, such as 1e30, as for NaN.
inline bool can_be_angle(double value) { return std::abs(value) <= 1e9; }

}  // namespace kiln::tomo
