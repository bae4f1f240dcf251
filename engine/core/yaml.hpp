// YAML as a plain tree. Scalars stay text until a schema says what they mean.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics.hpp"
#include "kiln/value.hpp"

namespace kiln {

/// A template, so that it is complete as soon as `Node` is, which Clang needs for `Node`'s initialisers.
template <class T>
struct Keyed {
  std::string key;
  Location where;
  T value;
};

struct Node {
  enum class Kind { null, scalar, list, map };
  using Entry = Keyed<Node>;

  Kind kind = Kind::null;
  std::string text = {};
  bool quoted = false;
  std::vector<Node> items = {};
  std::vector<Entry> entries = {};
  Location where = {};

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  /// The value under one of Kiln's own keys, which may be written in any letter case, or null.
  [[nodiscard]] const Node* find(std::string_view key) const;
  /// For keys among which letter case matters, such as those that may name macros.
  [[nodiscard]] const Node* find_exact(std::string_view key) const;
  /// Roughly the memory that the tree takes: its text, and `yaml_node_weight` for each key and value.
  [[nodiscard]] std::size_t weight() const;
  /// The lists and mappings around its deepest value.
  [[nodiscard]] std::size_t depth() const;

  /// Unquoted scalars become integers, numbers and booleans where they look like them.
  [[nodiscard]] Value to_value() const;
  /// For messages: "'text'", "a list", "a mapping" or "nothing".
  [[nodiscard]] std::string describe() const;
};

// The limits of docs/limits.md. Depth and weight count once aliases and variables are expanded.
constexpr std::size_t max_yaml_bytes = std::size_t{2} << 20;
constexpr std::size_t max_yaml_depth = 64;
constexpr std::size_t yaml_node_weight = 256;
constexpr std::size_t max_yaml_weight = 250'000 * yaml_node_weight;

/// Throws where the text cannot be parsed. Repeated keys, after which checking can go on, go to
/// `diagnostics`.
Node parse_yaml(std::string_view text, const std::string& name, Diagnostics& diagnostics);
/// The file as UTF-8. Refuses one that is binary, or too large to have been written by hand.
std::string read_yaml_text(const std::filesystem::path& path);
Node load_yaml(const std::filesystem::path& path, Diagnostics& diagnostics);

}  // namespace kiln
