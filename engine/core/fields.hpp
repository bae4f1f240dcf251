#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics.hpp"
#include "core/yaml.hpp"

namespace kiln {

/// Reads a YAML mapping with known keys. A mistake goes to the diagnostics and reads as an absent value.
class Fields {
 public:
  /// `what` names the mapping in messages: "a kernel".
  Fields(const Node& node, std::string what, const std::vector<std::string>& keys, Diagnostics& diagnostics);

  [[nodiscard]] const Location& where() const { return node_.where; }
  /// Null if the key is absent or its value is empty.
  [[nodiscard]] const Node* get(std::string_view key) const;
  const Node* require(std::string_view key) const;

  [[nodiscard]] std::string text(std::string_view key, const std::string& fallback = "") const;
  [[nodiscard]] std::string required_text(std::string_view key) const;
  /// The index of the word among `choices`.
  [[nodiscard]] std::optional<int> choice(std::string_view key,
                                          const std::vector<std::string>& choices) const;
  [[nodiscard]] bool flag(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key) const;
  /// A list's items; any other value counts as a list of one.
  [[nodiscard]] std::span<const Node> list(std::string_view key) const;
  [[nodiscard]] std::span<const Node::Entry> entries(std::string_view key) const;

  /// Refuses a format version, under `key`, that is not among those from 1 to `newest`.
  void check_version(std::string_view key, int newest) const;

 private:
  const Node& node_;
  std::string what_;
  Diagnostics& diagnostics_;
};

}  // namespace kiln
