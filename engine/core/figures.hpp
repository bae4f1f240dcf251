// Measured figures, as people read them.
#pragma once

#include <string>

namespace kiln {

/// "1.25", "12.5" or "125".
std::string three_digits(double value);
/// "1.25 ms".
std::string format_seconds(double seconds);

}  // namespace kiln
