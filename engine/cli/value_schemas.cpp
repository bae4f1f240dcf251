#include "cli/value_schemas.hpp"

#include <algorithm>
#include <set>

#include "kiln/error.hpp"
#include "kiln/json.hpp"
#include "kiln/text.hpp"

namespace kiln::cli {
namespace {

// A scalar is read by its parameter's type, whether or not it has quotes.
const std::string integer_pattern = R"([-+]?[0-9]+(\.0*|(\.[0-9]*)?[eE]\+?[0-9]+)?)";
const std::string number_pattern = R"([-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?)";

// JSON Schema's patterns have no flag for case.
std::string word_pattern(const std::string& word, bool in_any_case) {
  std::string pattern;
  for (const char c : in_any_case ? to_lower(word) : word) {
    if (in_any_case && c >= 'a' && c <= 'z') {
      pattern += {'[', c, static_cast<char>(c - 'a' + 'A'), ']'};
      continue;
    }
    if (std::string_view("\\^$.|?*+()[]{}").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace

// Most keywords apply to one JSON type alone, so one flat schema holds all alternatives. An editor then names
// the real mistake, where with `anyOf` it would guess which alternative was meant.
struct ValueSchemas::Allowed {
  std::string expectation;
  std::set<std::string> types = {"null", "object", "string"};
  std::vector<std::string> patterns = {};
  bool takes_any_text = false;
  Value::List choices = {};
  Value::Map keywords = {};
  std::optional<Value::Map> properties = {};

  explicit Allowed(std::string described) : expectation(std::move(described)) {}
  explicit Allowed(const Value::List& values)
      : expectation("one of " + Value(values).to_string()), choices(values) {
    for (const Value& value : values) patterns.push_back(word_pattern(value.to_string(), false));
  }

  void add_list(const Value::Map& item) {
    types.insert("array");
    set(keywords, "items", item);
  }

  void add_scalar(const Param& param, ParamType::Scalar scalar) {
    using enum ParamType::Scalar;
    if (scalar == boolean) {
      types.insert("boolean");
      for (const char* word : {"true", "false", "yes", "no", "on", "off"})
        patterns.push_back(word_pattern(word, true));
    } else if (scalar >= int32 && scalar <= float64) {
      types.insert(scalar <= int64 ? "integer" : "number");
      patterns.push_back(scalar <= int64 ? integer_pattern : number_pattern);
      if (param.min) set(keywords, "minimum", *param.min);
      if (param.max) set(keywords, "maximum", *param.max);
    } else if (scalar != string || param.choices.empty()) {
      types.insert("number");
      if (scalar == string) types.insert("boolean");
      takes_any_text = true;
    }
  }

  [[nodiscard]] Value::Map schema(const std::string& name) const {
    const std::string message = "Expected " + expectation + ".";
    Value::Map flat = {{"type", Value::List(types.begin(), types.end())}};
    // An editor would show it for an unknown key too.
    if (!properties) set(flat, "errorMessage", message);
    flat.insert(flat.end(), keywords.begin(), keywords.end());
    if (!takes_any_text) {
      set(flat, "pattern", R"(\$\{.+\})" + (patterns.empty() ? "" : "|^(" + join(patterns, "|") + ")$"));
      set(flat, "patternErrorMessage", message);
    }
    Value::Map keys = properties.value_or(Value::Map{});
    for (const char* key : {"if", "then", "else"}) {
      Value::Map value = schema_at(key == std::string_view("if") ? "condition" : name);
      set(value, "doNotSuggest", true);
      set(keys, key, value);
    }
    set(flat, "properties", keys);
    set(flat, "additionalProperties", false);
    set(flat, "dependencies", Value::Map{{"then", Value::List{"if"}}, {"else", Value::List{"if"}}});
    if (!properties) set(flat, "minProperties", 1);
    if (choices.empty()) return flat;
    return {{"anyOf", Value::List{Value::Map{{"enum", choices}, {"errorMessage", message}}, flat}}};
  }
};

Value::Map schema_at(const std::string& path) {
  // Draft 7 ignores whatever stands beside a "$ref".
  return {{"allOf", Value::List{Value(Value::Map{{"$ref", "#/definitions/" + path}})}}};
}

Value::Map ValueSchemas::define(const Allowed& allowed) {
  const auto [entry, is_new] =
      names_.emplace(to_compact_json(allowed.schema("")), fmt::format("value{}", names_.size()));
  if (is_new) definitions_.emplace_back(entry->second, allowed.schema(entry->second));
  return schema_at(entry->second);
}

Value::Map ValueSchemas::of_types(const Param& param, const std::vector<ParamType>& types) {
  Param narrowed = param;
  narrowed.types = types;
  Allowed allowed(narrowed.describe_type());
  std::vector<ParamType> item_types;
  bool takes_anything = false;
  for (const ParamType& type : types) {
    if (type.is_list) {
      item_types.push_back({type.scalar});
    } else {
      allowed.add_scalar(param, type.scalar);
      takes_anything |= type.scalar == ParamType::Scalar::any;
    }
  }
  if (takes_anything) return {};
  if (!item_types.empty()) allowed.add_list(of_types(param, item_types));
  if (item_types.size() == types.size()) return define(allowed);
  for (const std::string& choice : param.choices) {
    allowed.choices.push_back(Node{.kind = Node::Kind::scalar, .text = choice}.to_value());
    allowed.patterns.push_back(word_pattern(choice, true));
  }
  return define(allowed);
}

Value::Map ValueSchemas::of_param(const Param& param) { return of_types(param, param.types); }

Value::Map ValueSchemas::one_of(const Value::List& values) { return define(Allowed(values)); }

Value::Map ValueSchemas::list_of(const Value::Map& item) {
  Allowed allowed("a list of values");
  allowed.add_list(item);
  return define(allowed);
}

Value::Map ValueSchemas::one_or_list_of(const Value::List& values) {
  Allowed allowed(values);
  allowed.expectation += ", or a list of them";
  allowed.add_list(one_of(values));
  return define(allowed);
}

Value::Map ValueSchemas::mapping_of(const Value::Map& properties, bool may_be_named) {
  Allowed allowed(may_be_named ? "a mapping, or the name of one" : "a mapping");
  allowed.takes_any_text = may_be_named;
  allowed.properties = properties;
  return define(allowed);
}

}  // namespace kiln::cli
