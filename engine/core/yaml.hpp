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
  /// The value under `key`, or null.
  [[nodiscard]] const Node* find(std::string_view key) const;
  /// Roughly the memory that the tree takes.
  [[nodiscard]] std::size_t weight() const;

  /// Unquoted scalars become integers, numbers and booleans where they look like them.
  [[nodiscard]] Value to_value() const;
  /// For messages: "'text'", "a list", "a mapping" or "nothing".
  [[nodiscard]] std::string describe() const;
};

/// The most that a document may weigh once its aliases and variables are expanded.
constexpr std::size_t max_yaml_weight = std::size_t{256} << 20;

/// Throws where the text cannot be parsed. Repeated keys, after which checking can go on, go to
/// `diagnostics`.
Node parse_yaml(std::string_view text, const std::string& name, Diagnostics& diagnostics);
/// The file as UTF-8. Refuses one that is binary, or too large to have been written by hand.
std::string read_yaml_text(const std::filesystem::path& path);
Node load_yaml(const std::filesystem::path& path, Diagnostics& diagnostics);

}  // namespace kiln
