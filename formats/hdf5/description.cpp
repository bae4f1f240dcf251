#include "formats/hdf5/description.hpp"

#include <nlohmann/json.hpp>

#include "kiln/error.hpp"

namespace kiln::formats::hdf5 {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 1;

Json json_of(const Value& value) {
  if (value.is_null()) return nullptr;
  if (value.is_bool()) return value.as_bool();
  if (value.is_int()) return value.as_int();
  if (value.is_number()) return value.as_number();
  if (value.is_string()) return value.as_string();
  Json json = value.is_list() ? Json::array() : Json::object();
  if (value.is_list()) {
    for (const Value& item : value.as_list()) json.push_back(json_of(item));
  } else {
    for (const auto& [name, item] : value.as_map()) json[name] = json_of(item);
  }
  return json;
}

Value value_of(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List list;
    for (const Json& item : json) list.push_back(value_of(item));
    return list;
  }
  Value::Map map;
  for (const auto& item : json.items()) map.emplace_back(item.key(), value_of(item.value()));
  return map;
}

}  // namespace

std::string describe(const ArraySpec& spec) {
  Json json = {{"version", version}, {"axes", Json::array()}, {"attributes", json_of(spec.attributes)}};
  for (const Axis& axis : spec.axes) {
    Json entry = {{"name", axis.name}, {"size", axis.size}, {"unit", axis.unit}};
    if (axis.spacing) entry["spacing"] = *axis.spacing;
    if (!axis.coordinates.empty()) entry["coordinates"] = axis.coordinates;
    json["axes"].push_back(std::move(entry));
  }
  if (spec.affine) json["affine"] = *spec.affine;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void apply_description(const std::string& description, const std::string& name, ArraySpec& spec) {
  try {
    const Json json = Json::parse(description);
    if (json.at("version") != version) {
      refuse("{} is described in version {} of Kiln's format, but this build reads version {}", name,
             json.at("version").dump(), version);
    }
    ArraySpec described{spec.dtype, {}};
    for (const Json& entry : json.at("axes")) {
      Axis& axis = described.axes.emplace_back();
      entry.at("name").get_to(axis.name);
      entry.at("size").get_to(axis.size);
      entry.at("unit").get_to(axis.unit);
      if (entry.contains("spacing")) axis.spacing = entry["spacing"].get<double>();
      if (entry.contains("coordinates")) entry["coordinates"].get_to(axis.coordinates);
      if (!axis.coordinates.empty() && std::ssize(axis.coordinates) != axis.size) return;
    }
    if (json.contains("affine")) described.affine = json["affine"].get<std::array<double, 16>>();
    if (const Value attributes = value_of(json.at("attributes")); attributes.is_map()) {
      described.attributes = attributes.as_map();
    }
    // Other programs copy attributes along when they crop or bin an array; the description then no longer
    // holds.
    if (described.shape() == spec.shape()) spec = std::move(described);
  } catch (const Json::exception& error) {
    refuse("{} has a damaged attribute '{}': {}", name, description_attribute, error.what());
  }
}

}  // namespace kiln::formats::hdf5
