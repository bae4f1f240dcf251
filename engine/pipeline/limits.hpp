// Far above real use. Below them, time and memory grow about as the pipeline does.
#pragma once

#include <cstddef>

namespace kiln {

constexpr std::size_t max_written_steps = 1000;
constexpr std::size_t max_variables = 1000;
constexpr std::size_t max_swept_parameters = 16;
constexpr std::size_t max_sweep_combinations = 1000;
/// With the copies that sweeps make, and the steps that are implied.
constexpr std::size_t max_planned_steps = 10'000;

}  // namespace kiln
