#include "descriptions.hpp"

#include <algorithm>
#include <functional>

namespace kiln::python {
namespace {

template <class T, class Describe>
Value list_of(const std::vector<T>& things, Describe describe_one) {
  Value::List list;
  list.reserve(things.size());
  for (const T& thing : things) list.emplace_back(std::invoke(describe_one, thing));
  return list;
}

template <class T>
Value list_of(const T& things) {
  return Value::List(things.begin(), things.end());
}

Value describe_port(const Port& port) {
  return Value::Map{{"name", port.name},
                    {"summary", port.summary},
                    {"dtypes", list_of(port.dtypes, [](DType dtype) { return std::string(name_of(dtype)); })},
                    {"ranks", list_of(port.ranks)},
                    {"optional", port.optional},
                    {"ragged", port.is_ragged},
                    {"made_by", port.from_operation}};
}

Value describe_param(const Param& param) {
  Diagnostics checked_before;
  const auto fallback =
      param.fallback ? read_param_value(param, *param.fallback, checked_before) : std::nullopt;
  // An output's default path starts at the working folder of the call.
  const bool is_relative = fallback && !fallback->output_paths.empty();
  return Value::Map{
      {"name", param.name},
      {"summary", param.summary},
      {"unit", param.unit},
      {"types", list_of(param.types, &ParamType::to_string)},
      {"choices", list_of(param.choices)},
      {"accepts", param.describe_type()},
      {"required", param.is_required()},
      {"default", is_relative ? param.fallback->to_value() : fallback.value_or(ParamValue{}).value}};
}

Value describe_operation(const Operation& operation) {
  return Value::Map{{"name", operation.name},
                    {"summary", operation.summary},
                    {"description", operation.description},
                    {"has_kernels", operation.runs_on_device()},
                    {"inputs", list_of(operation.inputs, describe_port)},
                    {"outputs", list_of(operation.outputs, describe_port)},
                    {"params", list_of(operation.params, describe_param)}};
}

}  // namespace

Value describe(const Manifest& manifest) {
  return Value::Map{{"summary", manifest.summary},
                    {"operations", list_of(manifest.operations, describe_operation)}};
}

Value describe(const ArraySpec& spec) {
  const auto spacing_of = [](const Axis& axis) { return axis.spacing ? Value(*axis.spacing) : Value(); };
  const auto coordinates_of = [](const Axis& axis) {
    return axis.coordinates.empty() ? Value() : list_of(axis.coordinates);
  };
  return Value::Map{{"axes", list_of(spec.axes, &Axis::name)},
                    {"spacing", list_of(spec.axes, spacing_of)},
                    {"units", list_of(spec.axes, &Axis::unit)},
                    {"coordinates", list_of(spec.axes, coordinates_of)},
                    {"affine", spec.affine ? list_of(*spec.affine) : Value()},
                    {"attributes", spec.attributes}};
}

ArraySpec spec_from(const Value& description, const Shape& shape) {
  ArraySpec spec = ArraySpec::of(DType::float32, shape);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const auto entry = [&](std::string_view key) -> const Value& {
      return member(description, key).as_list().at(i);
    };
    Axis& axis = spec.axes[i];
    axis.name = entry("axes").as_string();
    axis.unit = entry("units").as_string();
    if (!entry("spacing").is_null()) axis.spacing = entry("spacing").as_number();
    if (entry("coordinates").is_null()) continue;
    for (const Value& position : entry("coordinates").as_list())
      axis.coordinates.push_back(position.as_number());
  }
  if (const Value& affine = member(description, "affine"); !affine.is_null()) {
    auto& numbers = spec.affine.emplace();
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = affine.as_list().at(i).as_number();
  }
  spec.attributes = member(description, "attributes").as_map();
  return spec;
}

bool has_metadata(const ArraySpec& spec) {
  return spec.affine || !spec.attributes.empty() || std::ranges::any_of(spec.axes, [](const Axis& axis) {
           return !axis.name.empty() || axis.spacing || !axis.unit.empty() || !axis.coordinates.empty();
         });
}

}  // namespace kiln::python
