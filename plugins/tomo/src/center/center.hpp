#pragma once

#include <cstdint>
#include <kiln/plan.hpp>

namespace kiln::tomo {

/// The parameter `row`, or else the middle one.
std::int64_t chosen_row(const Step& step, std::int64_t rows);

Plan plan_center(Step& step);

}  // namespace kiln::tomo
