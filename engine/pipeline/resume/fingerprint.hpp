// All that a run's result depends on, so that a run is resumed or shared only with its like.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "jit/jit.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln {

/// Digests, by what a message calls each thing.
using Fingerprint = std::map<std::string, std::string>;

/// The steps, their wiring and parameters, and the kind of device. Comments and layout do not count.
Fingerprint fingerprint_of_steps(const Pipeline& pipeline, const Target& target);
/// The size and the times of change of every file that is read.
Fingerprint fingerprint_of_inputs(const Pipeline& pipeline);
/// The versions of Kiln and of the plugins.
Fingerprint fingerprint_of_versions(const Pipeline& pipeline);
/// The source of the kernels that the steps have chosen.
Fingerprint fingerprint_of_kernels(const Pipeline& pipeline, const Target& target, Jit& jit);

/// The name of something that differs.
std::optional<std::string> find_difference(const Fingerprint& one, const Fingerprint& other);

std::string pack(const Fingerprint& fingerprint);
Fingerprint unpack_fingerprint(std::string_view packed);

}  // namespace kiln
