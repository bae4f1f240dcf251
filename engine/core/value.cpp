#include "kiln/value.hpp"

#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

template <class T, class Data>
const T& get(const Data& data, const Value& value, std::string_view kind) {
  if (const T* held = std::get_if<T>(&data)) return *held;
  fail("expected {}, not '{}'", kind, value.to_string());
}

}  // namespace

bool Value::as_bool() const { return get<bool>(data_, *this, "true or false"); }
std::int64_t Value::as_int() const { return get<std::int64_t>(data_, *this, "an integer"); }
double Value::as_number() const {
  return is_int() ? static_cast<double>(as_int()) : get<double>(data_, *this, "a number");
}
const std::string& Value::as_string() const { return get<std::string>(data_, *this, "text"); }
const Value::List& Value::as_list() const { return get<List>(data_, *this, "a list"); }
const Value::Map& Value::as_map() const { return get<Map>(data_, *this, "a mapping"); }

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
