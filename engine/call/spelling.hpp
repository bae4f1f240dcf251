// A program's values, as a pipeline's author would write them. Text stays text, and numbers keep every bit.
#pragma once

#include <string>

#include "core/yaml.hpp"

namespace kiln {

Node node_of(const Value& value, const Location& where);
/// For `Setting::text`.
std::string to_yaml(const Value& value);

}  // namespace kiln
