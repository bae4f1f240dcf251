// Runs a planned simulation, a batch of replicates at a time.
#pragma once

#include <memory>

#include "simulate/model.hpp"

namespace kiln::genetics::simulate {

std::size_t simulation_bytes(const Model& model, const Schedule& schedule, std::int64_t replicates);

/// The task keeps references to the model and the schedule.
std::unique_ptr<Task> start_simulation(Context& context, const Model& model, const Schedule& schedule,
                                       std::int64_t replicates);

}  // namespace kiln::genetics::simulate
