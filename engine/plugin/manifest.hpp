// plugin.yaml, read and checked. docs/plugins.md describes each key.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kiln/dtype.hpp"
#include "plugin/job.hpp"
#include "plugin/param.hpp"

namespace kiln {

enum class Memory { host, device };

struct Port {
  std::string name;
  std::string summary;
  std::vector<DType> dtypes;  ///< Empty for any.
  std::vector<int> ranks;     ///< Empty for any.
  bool optional = false;
  bool is_ragged = false;
  bool is_partial = false;  ///< An output that host code need not fill, so checks do not poison it.
  Memory memory = Memory::device;
  // An input that another operation of the plugin makes, unless the pipeline connects it:
  std::string from_operation;  ///< With its plugin's name.
  std::string from_output;
  std::string unless;           ///< A parameter that, if not at its default, makes the input needless.
  std::optional<Formula> when;  ///< Of the parameters; if it is false, the input is needless.
  // Outputs of operations without host code:
  std::string like;
  std::optional<std::vector<Formula>> shape;
  bool zeroed = false;
};

struct Operation {
  std::string name;  ///< With its plugin's: "demo.scale".
  std::string summary;
  std::string description;
  Location where;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Param> params;
  std::vector<std::shared_ptr<const Job>> jobs;
  bool has_host_code = true;
  /// Without host code: "any", or indices and names of axes.
  Value::List split;
  std::optional<Formula> halo;  ///< How far, along an axis of `split`, the kernel reads from an element.
  bool is_element_wise = false;
  std::string element;  ///< Without host code: the expression for one element.
  Location element_where;
  std::filesystem::path header;  ///< What the expression may call.

  [[nodiscard]] bool runs_on_device() const { return !jobs.empty(); }
};

struct Manifest {
  std::filesystem::path path;
  std::string name;
  std::string version;
  std::string summary;
  std::filesystem::path library;  ///< Empty without host code.
  std::vector<Operation> operations;
};

/// The keys of a step that are not parameters.
inline const std::vector<std::string> step_keys = {"id",       "op",   "inputs", "macros", "sweep",
                                                   "accuracy", "when", "unless", "if_used"};

/// Refuses a bad manifest, with the place and cause of each mistake.
Manifest read_manifest(const std::filesystem::path& path);

}  // namespace kiln
