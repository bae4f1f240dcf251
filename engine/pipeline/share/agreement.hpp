// What the members of a crew settle before they run. Every member must make these calls.
#pragma once

#include <functional>
#include <string>

#include "crew/crew.hpp"
#include "device/device.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/slab_size.hpp"

namespace kiln {

/// Gives all members what `work` returns on the lead, or what it throws.
std::string from_lead(Crew& crew, const std::function<std::string()>& work);

/// What every member can afford, given that some may share a host or a device. `own` is what this one could
/// have alone, and `cap` the user's limit for each, or 0.
Budget common_budget(Crew& crew, const Device& device, Budget own, std::size_t cap);

/// Refuses unless all have the lead's steps, versions and kind of device.
void check_same_pipeline(Crew& crew, const Pipeline& pipeline, const Target& target);

}  // namespace kiln
