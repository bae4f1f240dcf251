#pragma once

#include <string>
#include <string_view>

#include "kiln/value.hpp"

namespace kiln {

/// Indented JSON. Numbers that are not finite become null, and bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Value& value);

/// The same on one line, without blanks.
std::string to_compact_json(const Value& value);

/// Reads what `to_json` wrote. Fails on text that is not JSON, or is nested more than 256 levels deep.
Value from_json(std::string_view text);
/// The same for the text of a user's file, which it refuses by `name`.
Value from_json(std::string_view text, const std::string& name);

}  // namespace kiln
