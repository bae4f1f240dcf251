#include "core/json.hpp"

#include <nlohmann/json.hpp>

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

}  // namespace

std::string to_json(const Value& value) {
  return convert(value).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kiln
