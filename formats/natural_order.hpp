#pragma once

#include <string_view>

namespace kiln::formats {

/// Orders names as people do: runs of digits by their value, so that "a2" precedes "a10", and letters in any
/// case.
bool natural_less(std::string_view left, std::string_view right);

}  // namespace kiln::formats
