// What makes a step, or a value in a pipeline, depend on a variable.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/yaml.hpp"

namespace kiln {

/// False for null, for a false boolean, and for a list in which nothing holds.
bool holds(const Node& condition);

/// "name == word" or "name != word".
struct WordComparison {
  std::string name;
  std::string word;
  bool wants_equal = true;

  static std::optional<WordComparison> parse(std::string_view text);
  /// True or false, given the variable's value.
  [[nodiscard]] Node result(const Node& value) const;
};

/// Whether the node is {if, then, else}.
bool is_choice(const Node& node);
/// The branch that its condition picks; null if that is left out.
Node chosen_branch(const Node& choice, Diagnostics& diagnostics);

}  // namespace kiln
