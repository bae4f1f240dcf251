#pragma once

#include <string_view>

namespace kiln::genetics::demes {

/// The specification asks for a Python identifier. Beyond ASCII this goes by Unicode's blocks, not by its
/// table of single characters, so it lets a few rare symbols pass.
bool is_deme_name(std::string_view utf8);

}  // namespace kiln::genetics::demes
