#include "formats/natural_order.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "kiln/text.hpp"

namespace kiln::formats {
namespace {

/// The name in lower case, with every number padded to one width.
std::string sort_key(std::string_view name) {
  constexpr std::size_t width = 24;
  constexpr std::string_view digits = "0123456789";
  std::string key;
  while (!name.empty()) {
    const std::size_t begin = std::min(name.find_first_of(digits), name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, begin), name.size());
    key += to_lower(name.substr(0, begin));
    if (end > begin) key.append(width - std::min(end - begin, width), '0');
    key += name.substr(begin, end - begin);
    name.remove_prefix(end);
  }
  return key;
}

}  // namespace

bool natural_less(std::string_view left, std::string_view right) {
  return std::pair(sort_key(left), left) < std::pair(sort_key(right), right);
}

}  // namespace kiln::formats
