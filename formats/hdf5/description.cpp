#include "formats/hdf5/description.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/error.hpp"
#include "kiln/json.hpp"

namespace kiln::formats::hdf5 {
namespace {

constexpr int version = 1;

/// JSON has only null for a number that is not finite.
double number_of(const Value& value) { return value.is_null() ? std::nan("") : value.as_number(); }

std::vector<double> numbers_of(const Value& list) {
  std::vector<double> numbers(list.as_list().size());
  std::ranges::transform(list.as_list(), numbers.begin(), number_of);
  return numbers;
}

ArraySpec read_description(const Value& json, DType dtype) {
  ArraySpec spec{dtype, {}};
  for (const Value& entry : member(json, "axes").as_list()) {
    Axis& axis =
        spec.axes.emplace_back(Axis{member(entry, "name").as_string(), member(entry, "size").as_int()});
    axis.unit = member(entry, "unit").as_string();
    if (const Value* spacing = find(entry.as_map(), "spacing")) axis.spacing = number_of(*spacing);
    if (const Value* coordinates = find(entry.as_map(), "coordinates"))
      axis.coordinates = numbers_of(*coordinates);
  }
  if (const Value* affine = find(json.as_map(), "affine")) {
    const std::vector<double> numbers = numbers_of(*affine);
    if (numbers.size() != spec.affine.emplace().size()) fail("its affine has {} numbers", numbers.size());
    std::ranges::copy(numbers, spec.affine->begin());
  }
  if (const Value& attributes = member(json, "attributes"); attributes.is_map())
    spec.attributes = attributes.as_map();
  return spec;
}

}  // namespace

std::string describe(const ArraySpec& spec) {
  Value::List axes;
  for (const Axis& axis : spec.axes) {
    Value::Map entry = {{"name", axis.name}, {"size", axis.size}, {"unit", axis.unit}};
    if (axis.spacing) entry.emplace_back("spacing", *axis.spacing);
    if (!axis.coordinates.empty()) entry.emplace_back("coordinates", Value::list_of(axis.coordinates));
    axes.emplace_back(std::move(entry));
  }
  Value::Map json = {{"version", version}, {"axes", axes}, {"attributes", spec.attributes}};
  if (spec.affine) json.emplace_back("affine", Value::list_of(*spec.affine));
  return to_compact_json(json);
}

void apply_description(const std::string& description, const std::string& name, ArraySpec& spec) {
  Value stored_version;
  ArraySpec described;
  try {
    const Value json = from_json(description);
    stored_version = member(json, "version");
    if (stored_version == version) described = read_description(json, spec.dtype);
  } catch (const Error& error) {
    refuse("{} has a damaged attribute '{}': {}", name, description_attribute, error.what());
  }
  if (stored_version != version) {
    refuse("{} is described in version {} of Kiln's format, but this build reads version {}", name,
           stored_version.to_string(), version);
  }
  // Other programs copy attributes along when they crop or bin an array, and the description then does not
  // hold.
  const auto fits = [](const Axis& axis) {
    return axis.coordinates.empty() || std::ssize(axis.coordinates) == axis.size;
  };
  if (described.shape() == spec.shape() && std::ranges::all_of(described.axes, fits))
    spec = std::move(described);
}

}  // namespace kiln::formats::hdf5
