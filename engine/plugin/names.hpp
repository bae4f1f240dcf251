// The names that a manifest gives. They end up in kernel source and in the names of files.
#pragma once

#include <string_view>

#include "core/diagnostics.hpp"

namespace kiln {

enum class Dashes { refused, allowed };

/// A C identifier of at most 64 characters. Dashes may be allowed in it, but not at its start.
bool is_name(std::string_view text, Dashes dashes = Dashes::refused);

/// `what` is the thing that is named: "a port".
void check_name(std::string_view text, const Location& where, std::string_view what, Diagnostics& diagnostics,
                Dashes dashes = Dashes::refused);

}  // namespace kiln
