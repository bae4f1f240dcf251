// What a manifest declares, in words. `kiln ops`, the reference pages and the schema all say it this way.
#pragma once

#include <string>
#include <vector>

#include "pipeline/engine.hpp"

namespace kiln::cli {

enum class Needs { manifest, library };

/// In the order of their names. A plugin that lacks what is needed is left out, with a warning.
std::vector<const Manifest*> usable_manifests(Engine& engine, Needs needs);

/// "float32; 2-D or 3-D; optional".
std::string describe_array(const Port& port);
/// Its summary, and which step the engine inserts to make it, if any.
std::string describe_purpose(const Port& port);

/// "a number of at least 0, in pixels".
std::string describe_values(const Param& param);
/// "required", "optional" or "default 3".
std::string describe_default(const Param& param);

/// "sm_80 or later, or the CPU"; empty if it runs everywhere.
std::string describe_requirements(const Kernel& kernel);
/// A class, or the expression that gives one.
std::string describe_accuracy(const Kernel& kernel);

/// Those that are not empty, with blanks between them.
std::string sentences(std::vector<std::string> parts);

}  // namespace kiln::cli
