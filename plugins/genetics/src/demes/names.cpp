#include "demes/names.hpp"

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <kiln/text.hpp>
#include <string>
#include <utility>

namespace kiln::genetics::demes {
namespace {

bool lies_in(char32_t code, std::initializer_list<std::pair<char32_t, char32_t>> ranges) {
  return std::ranges::any_of(ranges, [&](auto range) { return code >= range.first && code <= range.second; });
}

/// Punctuation, symbols, spaces and characters for private use.
bool is_symbol(char32_t code) {
  return lies_in(code, {{0x0, 0xA9},
                        {0xAB, 0xB4},
                        {0xB6, 0xB6},
                        {0xB8, 0xB9},
                        {0xBB, 0xBF},
                        {0xD7, 0xD7},
                        {0xF7, 0xF7},
                        {0x2000, 0x206F},
                        {0x20A0, 0x20CF},
                        {0x2190, 0x2BFF},
                        {0x2E00, 0x3004},
                        {0x3008, 0x3020},
                        {0xD800, 0xF8FF},
                        {0xFEFF, 0xFF0F},
                        {0xFFE0, 0xFFFF},
                        {0x1F000, 0x1FBFF},
                        {0xE0000, 0x1FFFFF}});
}

bool is_digit_or_accent(char32_t code) {
  const bool is_indic_digit = code >= 0x966 && code <= 0xDEF && (code - 0x966) % 0x80 < 10;
  return is_indic_digit || lies_in(code, {{0x300, 0x36F},
                                          {0x660, 0x669},
                                          {0x6F0, 0x6F9},
                                          {0x7C0, 0x7C9},
                                          {0xE50, 0xE59},
                                          {0xED0, 0xED9},
                                          {0xF20, 0xF29},
                                          {0x1040, 0x1049},
                                          {0x17E0, 0x17E9},
                                          {0x1810, 0x1819},
                                          {0xFF10, 0xFF19}});
}

}  // namespace

bool is_deme_name(std::string_view utf8) {
  std::string ascii;  // Each other character is replaced by an ASCII one of its kind.
  while (!utf8.empty()) {
    const auto lead = static_cast<unsigned char>(utf8.front());
    const std::size_t length = std::max(std::countl_one(lead), 1);
    if (length > std::min<std::size_t>(utf8.size(), 4)) return false;
    char32_t code = lead & (0x7F >> length);
    for (const char byte : utf8.substr(1, length - 1)) code = code << 6 | (byte & 0x3F);
    ascii += lead < 0x80 ? utf8.front() : is_symbol(code) ? '?' : is_digit_or_accent(code) ? '0' : 'a';
    utf8.remove_prefix(length);
  }
  return is_identifier(ascii);
}

}  // namespace kiln::genetics::demes
