#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "core/yaml.hpp"
#include "plugin/manifest.hpp"

namespace kiln {

/// For each job by name, some of its macros.
using MacrosByJob = std::map<std::string, Value::Map, std::less<>>;

/// Resolves the `macros` of steps: a mapping, or the name of a set in the pipeline's `macro_sets`, in macros/
/// beside the pipeline or among those that come with Kiln, or the path of a set's file.
class MacroSets {
 public:
  MacroSets(std::vector<Node::Entry> in_pipeline, const std::filesystem::path& pipeline_folder);

  MacrosByJob read_pins(const Node& macros, const Operation& operation, Diagnostics& diagnostics) const;

 private:
  Node resolve(const Node& name, Diagnostics& diagnostics) const;

  std::vector<Node::Entry> in_pipeline_;
  std::vector<std::filesystem::path> folders_;
};

/// A step's `sweep`: for each macro, the list of values to try.
MacrosByJob read_sweep(const Node& sweep, const Operation& operation, Diagnostics& diagnostics);

}  // namespace kiln
