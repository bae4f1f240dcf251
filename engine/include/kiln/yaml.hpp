// YAML files that an operation reads as data.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "kiln/value.hpp"

namespace kiln {

struct YamlFile {
  /// Unquoted scalars are integers, finite numbers and booleans where they look like them.
  Value content;
  /// The line of each value, for messages, by its path: "" for the whole, and "steps[0].op" for a part.
  /// Paths of more than 256 characters are left out.
  std::map<std::string, int> lines;
};

/// Takes and refuses the same YAML as a pipeline's file does.
YamlFile read_yaml_file(const std::filesystem::path& path);

}  // namespace kiln
