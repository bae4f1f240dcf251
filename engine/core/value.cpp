#include "kiln/value.hpp"

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {

void Value::fail_as(std::string_view kind) const {
  fail("expected {}, not '{}'", kind, excerpt(to_string()));
}

bool Value::as_bool() const {
  if (!is_bool()) fail_as("true or false");
  return std::get<bool>(data_);
}

std::int64_t Value::as_int() const {
  if (!is_int()) fail_as("an integer");
  return std::get<std::int64_t>(data_);
}

double Value::as_number() const {
  if (!is_number()) fail_as("a number");
  return is_int() ? static_cast<double>(as_int()) : std::get<double>(data_);
}

const std::string& Value::as_string() const {
  if (!is_string()) fail_as("text");
  return std::get<std::string>(data_);
}

const Value::List& Value::as_list() const {
  if (!is_list()) fail_as("a list");
  return std::get<List>(data_);
}

const Value::Map& Value::as_map() const {
  if (!is_map()) fail_as("a mapping");
  return std::get<Map>(data_);
}

DType Value::convert(std::type_identity<DType> /*type*/) const {
  const auto dtype = parse_dtype(as_string());
  if (!dtype) fail_as("a dtype");
  return *dtype;
}

std::string Value::to_string() const {
  if (is_null()) return "null";
  if (is_bool()) return as_bool() ? "true" : "false";
  if (is_int()) return std::to_string(as_int());
  if (is_number()) return fmt::format("{}", as_number());
  if (is_string()) return as_string();
  std::vector<std::string> parts;
  if (is_list()) {
    for (const Value& item : as_list()) parts.push_back(item.to_string());
    return "[" + join(parts) + "]";
  }
  for (const auto& [name, item] : as_map()) parts.push_back(name + ": " + item.to_string());
  return "{" + join(parts) + "}";
}

bool Value::operator==(const Value& other) const {
  if (is_number() && other.is_number() && is_int() != other.is_int()) return as_number() == other.as_number();
  return data_ == other.data_;
}

const Value* find(const Value::Map& map, std::string_view name) {
  for (const auto& [key, value] : map) {
    if (key == name) return &value;
  }
  return nullptr;
}

const Value& member(const Value& map, std::string_view name) {
  const Value* value = find(map.as_map(), name);
  if (value == nullptr) fail("the field '{}' is missing", name);
  return *value;
}

void set(Value::Map& map, std::string_view name, Value value) {
  for (auto& [key, held] : map) {
    if (key == name) {
      held = std::move(value);
      return;
    }
  }
  map.emplace_back(name, std::move(value));
}

}  // namespace kiln
