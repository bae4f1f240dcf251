#include "kiln/json.hpp"

#include <nlohmann/json.hpp>

#include "kiln/error.hpp"

namespace kiln {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.is_bool()) return value.as_bool();
  if (value.is_int()) return value.as_int();
  if (value.is_number()) return value.as_number();
  if (value.is_string()) return value.as_string();
  Json json = value.is_list() ? Json::array() : Json::object();
  if (value.is_list()) {
    for (const Value& item : value.as_list()) json.push_back(convert(item));
  } else {
    for (const auto& [key, item] : value.as_map()) json[key] = convert(item);
  }
  return json;
}

Value to_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List list;
    for (const Json& item : json) list.push_back(to_value(item));
    return list;
  }
  if (!json.is_object()) return {};
  Value::Map map;
  for (const auto& entry : json.items()) map.emplace_back(entry.key(), to_value(entry.value()));
  return map;
}

}  // namespace

std::string to_json(const Value& value) {
  return convert(value).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_compact_json(const Value& value) {
  return convert(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Value from_json(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (json.is_discarded()) fail("the text is not JSON");
  return to_value(json);
}

}  // namespace kiln
