#pragma once

#include <numbers>

namespace kiln::tomo {

/// In radians.
constexpr double degree = std::numbers::pi / 180;

}  // namespace kiln::tomo
