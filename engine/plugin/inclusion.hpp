// Ports, parameters and jobs that several operations of a manifest share.
#pragma once

#include "core/yaml.hpp"

namespace kiln {

/// Adds what a file under `include` declares to an operation, after its own. A port or parameter that both
/// declare gets the keys that the operation leaves out.
void add_declarations(Node& operation, const Node& included, Diagnostics& diagnostics);

}  // namespace kiln
