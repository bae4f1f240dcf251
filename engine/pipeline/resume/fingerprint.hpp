// All that a run's result depends on, so that a run is resumed or shared only with its like.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "jit/jit.hpp"
#include "pipeline/pipeline.hpp"

namespace kiln {

/// Digests, by "KIND" or "KIND SUBJECT". Records of progress hold both, so neither may change its spelling.
using Fingerprint = std::map<std::string, std::string>;

/// The folder from which progress names files (see `portable_path`); empty without an output.
std::filesystem::path home_of(const Pipeline& pipeline);

/// The steps, their wiring and parameters, and the kind of device. Comments and layout do not count.
Fingerprint fingerprint_of_steps(const Pipeline& pipeline, const Target& target,
                                 const std::filesystem::path& home);
/// Of every file that is read: a small one's content, or else its size and times of change.
Fingerprint fingerprint_of_inputs(const Pipeline& pipeline, const std::filesystem::path& home);
/// The versions of Kiln and of the plugins.
Fingerprint fingerprint_of_versions(const Pipeline& pipeline);
/// The source of the kernels that the steps have chosen.
Fingerprint fingerprint_of_kernels(const Pipeline& pipeline, const Target& target, Jit& jit);

/// Leaves out of `steps` the parameters that `earlier` did not know, and that have their defaults: those that
/// a later version has added.
void forget_new_parameters(Fingerprint& steps, const Fingerprint& earlier, const Pipeline& pipeline);

struct Difference {
  std::string subject;  ///< As a message calls it.
  std::string before;   ///< Empty if it was absent.
};
std::optional<Difference> find_difference(const Fingerprint& before, const Fingerprint& now);

std::string pack(const Fingerprint& fingerprint);
Fingerprint unpack_fingerprint(std::string_view packed);

}  // namespace kiln
