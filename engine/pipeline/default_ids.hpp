#pragma once

#include <string>
#include <vector>

#include "core/yaml.hpp"

namespace kiln {

/// Each step's own id, or else its operation's name: "read", then "read_2".
std::vector<std::string> ids_with_defaults(const std::vector<Node>& steps);

}  // namespace kiln
