#include "common/units.hpp"

#include <set>
#include <string>

#include "kiln/text.hpp"

namespace kiln::tomo {

std::optional<double> radians_in(std::string_view unit) {
  static const std::set<std::string> radians = {"rad", "rads", "radian", "radians"};
  static const std::set<std::string> degrees = {"deg", "degs", "degree", "degrees", "\u00b0"};
  const std::string word = to_lower(trim(unit));
  if (radians.contains(word)) return 1;
  return degrees.contains(word) ? std::optional(degree) : std::nullopt;
}

}  // namespace kiln::tomo
