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
/// Of the plugin in a folder, or of that name, without the plugin's name.
Candidates own_operations(Engine& engine, const std::string& plugin);
Candidates devices(const std::string& typed);
Candidates architectures();

// Of a pipeline, named as on the command line. They throw if it cannot be read.
/// "NAME=" for each variable, or "NAME=VALUE" once `typed` has a name.
Candidates settings(Engine& engine, const std::string& pipeline, const std::string& typed);
Candidates steps(const std::string& pipeline);
/// "STEP_ID.PARAMETER=" for each.
Candidates parameters(Engine& engine, const std::string& pipeline);
Candidates jobs(Engine& engine, const std::string& pipeline);
/// "NAME=" for each macro, or "NAME=VALUE" once `typed` has a name. An empty `step` stands for all.
Candidates macros(Engine& engine, const std::string& pipeline, const std::string& step,
                  const std::string& typed);

}  // namespace kiln::cli::candidates
