// Text from files and their names must not drive a terminal, or reorder what stands beside it.
#pragma once

#include <string>
#include <string_view>

namespace kiln {

/// Spells out, as \x1b or \u202e, control characters other than line ends and tabs, the marks that turn the
/// direction of writing, and bytes that are not UTF-8.
std::string printable(std::string_view text);

/// Likewise, with blanks for line ends and tabs.
std::string printable_line(std::string_view text);

}  // namespace kiln
