#include "call/spelling.hpp"

#include "kiln/text.hpp"

namespace kiln {
namespace {

// A real number gets the fewest digits that give it back, but never looks like an integer.
std::string spelling_of(const Value& scalar) {
  const std::string text = scalar.to_string();
  return scalar.is_number() && !scalar.is_int() && parse_int(text) ? text + ".0" : text;
}

std::string in_quotes(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_special = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    escaped += is_special ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return '"' + escaped + '"';
}

}  // namespace

Node node_of(const Value& value, const Location& where) {
  Node node{.where = where};
  if (value.is_list()) {
    node.kind = Node::Kind::list;
    for (const Value& item : value.as_list()) node.items.push_back(node_of(item, where));
  } else if (value.is_map()) {
    node.kind = Node::Kind::map;
    for (const auto& [key, item] : value.as_map()) node.entries.push_back({key, where, node_of(item, where)});
  } else if (!value.is_null()) {
    node.kind = Node::Kind::scalar;
    node.quoted = value.is_string();
    node.text = spelling_of(value);
  }
  return node;
}

std::string to_yaml(const Value& value) {
  std::vector<std::string> parts;
  if (value.is_list()) {
    for (const Value& item : value.as_list()) parts.push_back(to_yaml(item));
    return "[" + join(parts) + "]";
  }
  if (value.is_map()) {
    for (const auto& [key, item] : value.as_map()) parts.push_back(in_quotes(key) + ": " + to_yaml(item));
    return "{" + join(parts) + "}";
  }
  return value.is_string() ? in_quotes(value.as_string()) : spelling_of(value);
}

}  // namespace kiln
