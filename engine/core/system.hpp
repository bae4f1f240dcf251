#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kiln/host.hpp"

namespace kiln {

std::string_view version();

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

std::string host_name();

}  // namespace kiln
