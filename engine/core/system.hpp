#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace kiln {

std::string_view version();

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

std::string host_name();

/// The cores that this process may run on.
int usable_cores();

/// Host memory that can be taken without swapping, within the control group's limit.
std::size_t available_host_bytes();

}  // namespace kiln
