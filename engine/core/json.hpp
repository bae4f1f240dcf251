#pragma once

#include <string>

#include "kiln/value.hpp"

namespace kiln {

/// Indented JSON. Numbers that are not finite become null, and bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Value& value);

}  // namespace kiln
