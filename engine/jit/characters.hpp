// What the scanners of C++ source share.
#pragma once

#include <string_view>

#include "kiln/text.hpp"

namespace kiln {

inline constexpr auto npos = std::string_view::npos;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_word_character(char c) { return is_digit(c) || is_identifier({&c, 1}); }

}  // namespace kiln
