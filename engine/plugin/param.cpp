#include "plugin/param.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/fields.hpp"
#include "core/named.hpp"
#include "core/system.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace fs = std::filesystem;
namespace {

using Scalar = ParamType::Scalar;

// In the order of the enumeration.
const std::vector<std::string> scalar_names = {"bool",   "int32",      "int64",       "float32", "float64",
                                               "string", "input_path", "output_path", "any"};
const std::vector<std::string> scalar_descriptions = {"true or false", "an integer", "an integer",
                                                      "a number",      "a number",   "text",
                                                      "a path",        "a path",     "anything"};

std::optional<ParamType> read_type(const Node& node, Diagnostics& diagnostics) {
  std::string name = node.text;
  const bool is_list = name.starts_with("list(") && name.ends_with(')');
  if (is_list) name = name.substr(5, name.size() - 6);
  const auto found = std::find(scalar_names.begin(), scalar_names.end(), name);
  if (found != scalar_names.end())
    return ParamType{static_cast<Scalar>(found - scalar_names.begin()), is_list};
  diagnostics.add(node.where, "unknown type {}; {}", node.describe(), suggest(name, scalar_names));
  return std::nullopt;
}

std::optional<Value> to_number(const Param& param, Scalar scalar, const std::string& text) {
  const auto number = parse_number(text);
  if (!number || *number < param.min.value_or(*number) || *number > param.max.value_or(*number)) {
    return std::nullopt;
  }
  if (scalar == Scalar::float64 || (scalar == Scalar::float32 && std::abs(*number) <= FLT_MAX))
    return *number;
  if (scalar == Scalar::float32 || (scalar == Scalar::int32 && (*number < -0x1p31 || *number >= 0x1p31))) {
    return std::nullopt;
  }
  if (const auto integer = parse_int(text)) return *integer;
  // 1e6 is an integer too.
  if (std::abs(*number) < 0x1p53 && *number == std::floor(*number)) return static_cast<std::int64_t>(*number);
  return std::nullopt;
}

fs::path to_path(const Node& node, bool is_input) {
  const auto home = environment("HOME");
  if (home && node.text.starts_with("~/")) return fs::path(*home) / node.text.substr(2);
  const bool starts_at_file = is_input && node.where.source.empty();
  return fs::absolute(starts_at_file ? fs::path(node.where.file).parent_path() / node.text
                                     : fs::path(node.text));
}

std::optional<Value> to_scalar(const Param& param, Scalar scalar, const Node& node, ParamValue& result) {
  if (scalar == Scalar::any) return node.to_value();
  if (!node.is_scalar()) return std::nullopt;
  for (const std::string& choice : param.choices) {
    if (to_lower(choice) == to_lower(node.text)) return choice;
  }
  switch (scalar) {
    case Scalar::boolean:
      return parse_bool(node.text);
    case Scalar::string:
      return param.choices.empty() ? std::optional<Value>(node.text) : std::nullopt;
    case Scalar::input_path:
    case Scalar::output_path: {
      if (node.text.empty() || node.text.find('\0') != std::string::npos) return std::nullopt;
      const bool is_input = scalar == Scalar::input_path;
      return (is_input ? result.input_paths : result.output_paths)
          .emplace_back(to_path(node, is_input))
          .string();
    }
    default:
      return to_number(param, scalar, node.text);
  }
}

std::optional<ParamValue> to_type(const Param& param, ParamType type, const Node& node) {
  if (type.is_list && !node.is_list()) return std::nullopt;
  ParamValue result;
  Value::List values;
  for (const Node& item :
       type.is_list ? std::span<const Node>(node.items) : std::span<const Node>(&node, 1)) {
    auto value = to_scalar(param, type.scalar, item, result);
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  result.value = type.is_list ? Value(std::move(values)) : values[0];
  return result;
}

std::string hint_for(const Param& param, const Node& node) {
  std::string with_point = node.text;
  std::replace(with_point.begin(), with_point.end(), ',', '.');
  if (with_point != node.text && parse_number(with_point)) return "; write a decimal point: " + with_point;
  const std::string guess = suggest(node.text, param.choices);
  return guess.ends_with('?') ? "; " + guess : "";
}

}  // namespace

std::optional<Value> parse_bool(const std::string& text) {
  const std::string lower = to_lower(text);
  if (lower == "true" || lower == "yes" || lower == "on") return true;
  if (lower == "false" || lower == "no" || lower == "off") return false;
  return std::nullopt;
}

std::string ParamType::to_string() const {
  const std::string& name = scalar_names[static_cast<int>(scalar)];
  return is_list ? "list(" + name + ")" : name;
}

bool Param::names_outputs() const {
  return std::ranges::count(types, ParamType::Scalar::output_path, &ParamType::scalar) > 0;
}

std::string Param::describe_type() const {
  std::string range;
  if (min && max) {
    range = fmt::format(" from {} to {}", *min, *max);
  } else if (min || max) {
    range = fmt::format(" of at {} {}", min ? "least" : "most", min ? *min : *max);
  }
  std::vector<std::string> alternatives;
  for (const ParamType& type : types) {
    if (type.scalar == Scalar::string && !type.is_list && !choices.empty()) continue;
    const bool is_numeric = type.scalar >= Scalar::int32 && type.scalar <= Scalar::float64;
    const std::string one = scalar_descriptions[static_cast<int>(type.scalar)] + (is_numeric ? range : "");
    alternatives.push_back(type.is_list ? "a list (each " + one + ")" : one);
  }
  if (!choices.empty()) alternatives.push_back("one of " + join(choices));
  return join(alternatives, ", or ");
}

Param read_param(const Node::Entry& entry, Diagnostics& diagnostics) {
  const Fields fields(entry.value, "the parameter '" + entry.key + "'",
                      {"type", "summary", "unit", "choices", "min", "max", "default", "optional"},
                      diagnostics);
  Param param{entry.key,
              fields.text("summary"),
              fields.text("unit"),
              {},
              {},
              fields.number("min"),
              fields.number("max"),
              {},
              fields.flag("optional")};
  fields.require("type");
  for (const Node& node : fields.list("type")) {
    if (const auto type = read_type(node, diagnostics)) param.types.push_back(*type);
  }
  for (const Node& choice : fields.list("choices")) param.choices.push_back(choice.text);
  if (const Node* fallback = fields.get("default"); fallback != nullptr && !param.types.empty()) {
    if (read_param_value(param, *fallback, diagnostics)) param.fallback = *fallback;
  }
  return param;
}

std::optional<ParamValue> read_param_value(const Param& param, const Node& node, Diagnostics& diagnostics) {
  for (const ParamType& type : param.types) {
    if (auto value = to_type(param, type, node)) return value;
  }
  const std::string given =
      node.is_list() && node.items.size() < 10 ? node.to_value().to_string() : node.describe();
  diagnostics.add(node.where, "'{}' must be {}, not {}{}", param.name, param.describe_type(), given,
                  hint_for(param, node));
  return std::nullopt;
}

}  // namespace kiln
