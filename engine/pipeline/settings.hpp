// Values for variables and sweeps, as people type them.
#pragma once

#include <string>

#include "core/yaml.hpp"

namespace kiln {

/// `--set NAME=TEXT`.
struct Setting {
  std::string name;
  std::string text;
};

/// Refuses malformed YAML. Messages call the setting `source`.
Node parse_setting(const std::string& source, const Setting& setting, Diagnostics& diagnostics);

/// A list, whose outer brackets may be left out. Mistakes in it point at `use`.
Node parse_list_setting(const std::string& option, const Setting& setting, const Location& use,
                        Diagnostics& diagnostics);

/// A setting has no place in a file, so mistakes in it point at where it is used.
void relocate(Node& node, const Location& where);

}  // namespace kiln
