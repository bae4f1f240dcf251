#include "plugin/names.hpp"

#include <algorithm>
#include <string>

#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::size_t longest_name = 64;

}  // namespace

bool is_name(std::string_view text, Dashes dashes) {
  std::string plain(text);
  if (dashes == Dashes::allowed) std::ranges::replace(plain, '-', '_');
  return is_identifier(plain) && text[0] != '-' && text.size() <= longest_name;
}

void check_name(std::string_view text, const Location& where, std::string_view what, Diagnostics& diagnostics,
                Dashes dashes) {
  if (is_name(text, dashes)) return;
  diagnostics.add(where, "'{}' cannot name {}; use up to {} letters, digits and underscores", excerpt(text),
                  what, longest_name);
}

}  // namespace kiln
