#include "plugin/param.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/fields.hpp"
#include "core/named.hpp"
#include "core/system.hpp"
#include "kiln/text.hpp"
#include "plugin/dtype_words.hpp"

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
  std::string name = to_lower(node.text);
  const bool is_list = name.starts_with("list(") && name.ends_with(')');
  if (is_list) name = name.substr(5, name.size() - 6);
  if (name == "dtype" && !is_list) return ParamType{Scalar::string};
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

bool has_ending(const Param& param, const std::string& path) {
  const auto ends_it = [lower = to_lower(path)](const std::string& ending) {
    return lower.ends_with(ending);
  };
  return param.endings.empty() || std::ranges::any_of(param.endings, ends_it);
}

std::optional<Value> to_scalar(const Param& param, Scalar scalar, const Node& node, ParamValue& result) {
  if (scalar == Scalar::any) return node.to_value();
  if (!node.is_scalar()) return std::nullopt;
  for (const std::string& choice : param.choices) {
    if (equal_ignoring_case(choice, node.text)) return choice;
  }
  switch (scalar) {
    case Scalar::boolean:
      return parse_bool(node.text);
    case Scalar::string:
      return param.choices.empty() ? std::optional<Value>(node.text) : std::nullopt;
    case Scalar::input_path:
    case Scalar::output_path: {
      if (node.text.empty() || node.text.find('\0') != std::string::npos) return std::nullopt;
      if (!has_ending(param, node.text)) return std::nullopt;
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
  if (type.is_list && (!node.is_list() || node.items.size() != param.length.value_or(node.items.size())))
    return std::nullopt;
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
  if (node.text.find_first_of(",; ") != std::string::npos &&
      std::ranges::any_of(param.types, &ParamType::is_list)) {
    const bool takes_one = !std::ranges::all_of(param.types, &ParamType::is_list);
    return (takes_one ? decimal_point_advice(node.text) : "") +
           "; a list goes in brackets, with commas: [a, b]";
  }
  for (const Node& item : node.is_list() ? std::span<const Node>(node.items) : std::span(&node, 1)) {
    if (std::string advice = decimal_point_advice(item.text); !advice.empty()) return advice;
    if (node.is_list() && item.text.find_first_of("; ") != std::string::npos)
      return "; part its items with commas";
  }
  if (param.length && node.items.size() > *param.length &&
      std::ranges::all_of(node.items, [](const Node& item) { return parse_int(item.text).has_value(); })) {
    return "; if a comma stands for a decimal point, write a point";
  }
  const std::string guess = suggest(node.text, param.choices);
  return guess.ends_with('?') ? "; " + guess : "";
}

// The type `dtype` is a string whose choices may name groups of dtypes, and are all dtypes if not given.
std::vector<std::string> read_choices(const Fields& fields, Diagnostics& diagnostics) {
  const bool is_dtype = std::ranges::any_of(
      fields.list("type"), [](const Node& type) { return equal_ignoring_case(type.text, "dtype"); });
  std::vector<std::string> choices;
  const auto add = [&](const std::vector<DType>& dtypes) {
    for (const DType dtype : dtypes) choices.emplace_back(name_of(dtype));
  };
  for (const Node& choice : fields.list("choices")) {
    if (!choice.is_scalar())
      diagnostics.add(choice.where, "a choice must be a word, not {}", choice.describe());
    const std::vector<DType> dtypes = is_dtype ? dtypes_called(choice.text) : std::vector<DType>();
    add(dtypes);
    if (dtypes.empty()) choices.push_back(choice.text);
  }
  if (is_dtype && choices.empty()) add(all_dtypes());
  return choices;
}

bool is_path(const ParamType& type) {
  return type.scalar == Scalar::input_path || type.scalar == Scalar::output_path;
}

void read_length_and_endings(Param& param, const Fields& fields, Diagnostics& diagnostics) {
  if (const Node* node = fields.get("length")) {
    const std::int64_t length = parse_int(node->text).value_or(0);
    if (length > 0) param.length = length;
    if (length < 1 || std::ranges::none_of(param.types, &ParamType::is_list))
      diagnostics.add(node->where, "'length' is the number of items, 1 or more, of a type list(...)");
  }
  for (const Node& node : fields.list("endings")) {
    param.endings.push_back(to_lower(node.text));
    if (!node.text.starts_with('.') || std::ranges::none_of(param.types, is_path))
      diagnostics.add(node.where, "'endings' lists how a path may end, such as .png");
  }
}

}  // namespace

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
    std::string one = scalar_descriptions[static_cast<int>(type.scalar)] + (is_numeric ? range : "");
    if (is_path(type) && !endings.empty()) one += " that ends in " + join(endings, " or ");
    const std::string count = length ? fmt::format(" of {}", *length) : "";
    alternatives.push_back(type.is_list ? fmt::format("a list{} (each {})", count, one) : one);
  }
  if (!choices.empty()) alternatives.push_back("one of " + join(choices));
  return join(alternatives, ", or ");
}

Param read_param(const Node::Entry& entry, Diagnostics& diagnostics) {
  const Fields fields(
      entry.value, "the parameter '" + entry.key + "'",
      {"type", "summary", "unit", "choices", "min", "max", "length", "endings", "default", "optional"},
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
  param.choices = read_choices(fields, diagnostics);
  read_length_and_endings(param, fields, diagnostics);
  if (const Node* fallback = fields.get("default"); fallback != nullptr && !param.types.empty()) {
    if (read_param_value(param, *fallback, diagnostics)) param.fallback = *fallback;
  }
  return param;
}

std::optional<ParamValue> read_param_value(const Param& param, const Node& node, Diagnostics& diagnostics) {
  for (const ParamType& type : param.types) {
    if (auto value = to_type(param, type, node)) return value;
  }
  const std::string given = node.is_list() ? excerpt(node.to_value().to_string()) : node.describe();
  diagnostics.add(node.where, "'{}' must be {}, not {}{}", param.name, param.describe_type(), given,
                  hint_for(param, node));
  return std::nullopt;
}

}  // namespace kiln
