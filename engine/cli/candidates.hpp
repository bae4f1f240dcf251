// The words that may stand at a place in a command line. None of these runs or plans anything.
#pragma once

#include <string>
#include <vector>

#include "pipeline/engine.hpp"

namespace kiln::cli::candidates {

struct Candidate {
  std::string word;
  std::string description = {};
};
using Candidates = std::vector<Candidate>;

/// Those that come with Kiln, and the YAML files and folders in the folder that `typed` has reached.
Candidates pipelines(const std::string& typed);
Candidates plugins_and_operations(Engine& engine);
Candidates devices(const std::string& typed);
Candidates architectures();

// Of a pipeline, named as on the command line. They throw if it cannot be read.
/// "NAME=" for each variable, or "NAME=VALUE" once `typed` has a name.
Candidates settings(Engine& engine, const std::string& pipeline, const std::string& typed);
Candidates steps(const std::string& pipeline);
/// "STEP_ID.PARAMETER=" for each.
Candidates parameters(Engine& engine, const std::string& pipeline);
Candidates jobs(Engine& engine, const std::string& pipeline);

}  // namespace kiln::cli::candidates
