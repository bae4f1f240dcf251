#include "core/fields.hpp"

#include <algorithm>

#include "kiln/text.hpp"

namespace kiln {
namespace {

// In braces, YAML cuts `summary: Fast, but rough` at the comma, and takes `min:1` for one word.
std::string_view advice_for(const Node::Entry& entry) {
  if (!entry.value.is_null()) return "";
  if (entry.key.find(':') != std::string::npos) return "; put a space after the colon";
  return entry.key.find(' ') != std::string::npos
             ? "; if it ends a text that holds a comma, put that in quotes"
             : "";
}

}  // namespace

Fields::Fields(const Node& node, std::string what, const std::vector<std::string>& keys,
               Diagnostics& diagnostics)
    : node_(node), what_(std::move(what)), diagnostics_(diagnostics) {
  if (!node.is_map() && !node.is_null()) {
    diagnostics.add(node.where, "{} must be a mapping, not {}; its keys are {}", what_, node.describe(),
                    join(keys));
  }
  for (const auto& entry : node.entries) {
    const auto is_meant = [&](const std::string& key) { return equal_ignoring_case(key, entry.key); };
    if (std::ranges::none_of(keys, is_meant)) {
      diagnostics.add(entry.where, "unknown key '{}' in {}; {}{}", excerpt(entry.key), what_,
                      suggest(entry.key, keys), advice_for(entry));
    } else if (node.find(entry.key) != &entry.value) {
      diagnostics.add(entry.where, "duplicate key '{}', in another letter case; remove one of them",
                      entry.key);
    }
  }
}

const Node* Fields::get(std::string_view key) const {
  const Node* value = node_.find(key);
  return value != nullptr && !value->is_null() ? value : nullptr;
}

const Node* Fields::require(std::string_view key) const {
  const Node* value = get(key);
  if (value == nullptr && (node_.is_map() || node_.is_null())) {
    diagnostics_.add(node_.where, "{} needs the key '{}'", what_, key);
  }
  return value;
}

std::string Fields::text(std::string_view key, const std::string& fallback) const {
  const Node* value = get(key);
  if (value == nullptr) return fallback;
  if (value->is_scalar()) return value->text;
  diagnostics_.add(value->where, "'{}' must be text, not {}", key, value->describe());
  return fallback;
}

std::string Fields::required_text(std::string_view key) const {
  return require(key) != nullptr ? text(key) : "";
}

std::optional<int> Fields::choice(std::string_view key, const std::vector<std::string>& choices) const {
  const Node* value = get(key);
  if (value == nullptr) return std::nullopt;
  const auto found = std::find(choices.begin(), choices.end(), to_lower(value->text));
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  diagnostics_.add(value->where, "'{}' cannot be {}; {}", key, value->describe(),
                   suggest(value->text, choices));
  return std::nullopt;
}

bool Fields::flag(std::string_view key) const {
  const Node* value = get(key);
  if (value == nullptr) return false;
  const std::optional<bool> flag = parse_bool(value->text);
  if (!flag) diagnostics_.add(value->where, "'{}' must be true or false, not {}", key, value->describe());
  return flag.value_or(false);
}

std::optional<double> Fields::number(std::string_view key) const {
  const Node* value = get(key);
  if (value == nullptr) return std::nullopt;
  const auto parsed = parse_number(value->text);
  if (!parsed)
    diagnostics_.add(value->where, "'{}' must be a number, not {}{}", key, value->describe(),
                     decimal_point_advice(value->text));
  return parsed;
}

std::span<const Node> Fields::list(std::string_view key) const {
  const Node* value = get(key);
  if (value == nullptr) return {};
  return value->is_list() ? std::span<const Node>(value->items) : std::span<const Node>(value, 1);
}

std::span<const Node::Entry> Fields::entries(std::string_view key) const {
  const Node* value = get(key);
  if (value == nullptr) return {};
  if (!value->is_map())
    diagnostics_.add(value->where, "'{}' must be a mapping, not {}", key, value->describe());
  return value->entries;
}

void Fields::check_version(std::string_view key, int newest) const {
  const Node* value = get(key);
  if (value == nullptr) return;
  const auto version = parse_int(value->text).value_or(0);
  if (version < 1 || version > newest) {
    diagnostics_.add(value->where, "{} {} of {} is unknown; this release of Kiln reads {} {}", key,
                     value->describe(), what_, key, newest);
  }
}

}  // namespace kiln
