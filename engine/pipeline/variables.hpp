#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/yaml.hpp"

namespace kiln {

/// `--set NAME=TEXT`.
struct Setting {
  std::string name;
  std::string text;
};

/// A YAML list from the command line, whose outer brackets may be left out. Mistakes in it point at `use`.
Node parse_list_setting(const std::string& option, const Setting& setting, const Location& use,
                        Diagnostics& diagnostics);

/// A pipeline's `vars`, with the user's settings applied.
class Variables {
 public:
  Variables(std::span<const Node::Entry> declared, const std::vector<Setting>& settings,
            const Location& where, Diagnostics& diagnostics);

  /// Replaces each "${name}". A scalar that uses a variable without a value becomes null, and keeps that
  /// variable's name as its text.
  Node substitute(const Node& node);

  /// Whether the node stands for a variable whose own mistake is already reported.
  [[nodiscard]] bool is_broken(const Node& node) const;
  [[nodiscard]] Value::Map values() const;

 private:
  Node substitute_scalar(const Node& scalar);
  Node look_up(const std::string& name, const Location& use);

  std::vector<std::string> names_;
  std::vector<std::pair<std::string, Node>> variables_;  // Those read so far.
  std::vector<std::string> broken_;
  Diagnostics& diagnostics_;
  std::size_t weight_ = 0;
};

}  // namespace kiln
