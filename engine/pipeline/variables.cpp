#include "pipeline/variables.hpp"

#include <algorithm>

#include "core/named.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "pipeline/conditions.hpp"

namespace kiln {
namespace {

// Text from the command line has no place in a file, so mistakes in it point at where it is used.
void relocate(Node& node, const Location& where) {
  node.where = where;
  for (Node& item : node.items) relocate(item, where);
  for (auto& entry : node.entries) {
    entry.where = where;
    relocate(entry.value, where);
  }
}

Node parse_setting(const Setting& setting, Diagnostics& diagnostics) {
  const std::string source = "--set " + setting.name;
  const std::string_view text = trim(setting.text);
  // Only brackets and quotes bring in YAML's syntax, so that "scan #2: final.h5" stays one file name.
  const bool is_plain =
      text.find_first_of("[{\"'") != 0 && !text.empty() && text != "~" && to_lower(text) != "null";
  Node node = is_plain ? Node{.kind = Node::Kind::scalar, .text = setting.text}
                       : parse_yaml(text, source, diagnostics);
  node.where.source = source;
  return node;
}

// To `when`, 0 is a value like any other; but whoever gives it to a switch means "off".
void read_digit_as_boolean(Node& value, const Node& fallback) {
  if (fallback.to_value().is_bool() && (value.text == "0" || value.text == "1"))
    value.text = value.text == "1" ? "true" : "false";
}

}  // namespace

Node parse_list_setting(const std::string& option, const Setting& setting, const Location& use,
                        Diagnostics& diagnostics) {
  const std::string source = option + " " + setting.name;
  const std::string text(trim(setting.text));
  Node list = parse_yaml(text.starts_with('[') ? text : "[" + text + "]", source, diagnostics);
  relocate(list, {use.file, use.line, use.column, source});
  return list;
}

Variables::Variables(std::span<const Node::Entry> declared, const std::vector<Setting>& settings,
                     const Location& where, Diagnostics& diagnostics)
    : diagnostics_(diagnostics) {
  for (const auto& entry : declared) names_.push_back(entry.key);
  for (const auto& entry : declared) {
    const auto last = std::find_if(settings.rbegin(), settings.rend(),
                                   [&](const Setting& setting) { return setting.name == entry.key; });
    Node value;
    try {
      value = last == settings.rend() ? substitute(entry.value) : parse_setting(*last, diagnostics);
      read_digit_as_boolean(value, entry.value);
    } catch (const Error& error) {
      const char* advice = last == settings.rend() ? "" : "; if it is meant as text, put it in YAML's quotes";
      diagnostics.add(entry.where, "{}{}", error.what(), advice);
      broken_.push_back(entry.key);
    }
    variables_.emplace_back(entry.key, std::move(value));
  }
  for (const Setting& setting : settings) {
    if (contains(names_, setting.name)) continue;
    diagnostics.add(where, "--set names the unknown variable '{}'; {}", setting.name,
                    suggest(setting.name, names_));
  }
}

Node Variables::look_up(const std::string& name, const Location& use) {
  const auto found = std::find_if(variables_.begin(), variables_.end(),
                                  [&](const auto& entry) { return entry.first == name; });
  if (found == variables_.end()) {
    if (contains(names_, name)) {
      diagnostics_.add(use, "the variable '{}' has no value yet; declare it above this one", name);
    } else {
      diagnostics_.add(use, "unknown variable '{}'; {}", name, suggest(name, names_));
    }
    broken_.push_back(name);
    return {.text = name, .where = use};
  }
  Node value = found->second;
  if (value.is_null()) return {.text = value.text.empty() ? name : value.text, .where = use};
  if (!value.where.source.empty()) relocate(value, {use.file, use.line, use.column, value.where.source});
  weight_ += value.weight();
  if (weight_ > max_yaml_weight)
    refuse("{}", use.describe("the pipeline is too large once its variables are expanded"));
  return value;
}

Node Variables::substitute_scalar(const Node& scalar) {
  Node result = scalar;
  result.text.clear();
  std::string_view rest = scalar.text;
  for (std::size_t open = 0; (open = rest.find("${")) != std::string_view::npos;) {
    result.text += rest.substr(0, open);
    if (open > 0 && rest[open - 1] == '$') {  // "$${" is a literal "${".
      result.text += '{';
      rest.remove_prefix(open + 2);
      continue;
    }
    const std::size_t close = rest.find('}', open);
    if (close == std::string_view::npos) {
      diagnostics_.add(scalar.where, "'${{' is never closed; write ${{name}}");
      return scalar;
    }
    const std::string_view inside = rest.substr(open + 2, close - open - 2);
    const auto comparison = WordComparison::parse(inside);
    Node value = look_up(comparison ? comparison->name : std::string(inside), scalar.where);
    if (comparison && !is_broken(value)) value = comparison->result(value);
    if (value.is_null() || close - open + 1 == scalar.text.size()) return value;
    if (!value.is_scalar()) diagnostics_.add(scalar.where, "{} cannot be part of a text", value.describe());
    // A path starts where its first part was written.
    if (result.text.empty()) result.where.source = value.where.source;
    result.text += value.text;
    rest.remove_prefix(close + 1);
  }
  result.text += rest;
  return result;
}

Node Variables::substitute(const Node& node) {
  if (node.is_scalar()) return substitute_scalar(node);
  Node result{.kind = node.kind, .where = node.where};
  for (const Node& item : node.items) result.items.push_back(substitute(item));
  for (const auto& entry : node.entries)
    result.entries.push_back({entry.key, entry.where, substitute(entry.value)});
  if (!is_choice(result)) return result;
  const Node chosen = chosen_branch(result, diagnostics_);
  return is_broken(*result.find("if")) ? *result.find("if") : chosen;
}

bool Variables::is_broken(const Node& node) const { return node.is_null() && contains(broken_, node.text); }

Value::Map Variables::values() const {
  Value::Map values;
  for (const auto& [name, node] : variables_) values.emplace_back(name, node.to_value());
  return values;
}

}  // namespace kiln
