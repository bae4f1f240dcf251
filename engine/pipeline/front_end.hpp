// Whoever started a pipeline gets advice in their own words.
#pragma once

#include <string>

namespace kiln {

enum class FrontEnd { command, python };

/// "--resume", or "`resume`".
inline std::string option_in(FrontEnd front_end, const std::string& name) {
  return front_end == FrontEnd::command ? "--" + name : "`" + name + "`";
}

/// What stands before the "=" that gives a variable its value: "--set input", or "input".
inline std::string setting_in(FrontEnd front_end, const std::string& variable) {
  return front_end == FrontEnd::command ? "--set " + variable : variable;
}

}  // namespace kiln
