// Parsing and printing that no locale affects.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Decimal digits with an optional sign, and nothing else.
std::optional<std::int64_t> parse_int(std::string_view text);
/// A finite decimal number, and nothing else.
std::optional<double> parse_number(std::string_view text);
/// true, yes or on, and false, no or off, in any letter case.
std::optional<bool> parse_bool(std::string_view text);
/// "256M", "1.5GiB" or "4096"; the multiples are powers of 1024.
std::optional<std::size_t> parse_bytes(std::string_view text);

std::string format_bytes(std::size_t bytes);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// The parts between the separators, empty ones included; none for an empty text.
std::vector<std::string> split_at(std::string_view text, char separator);
// These three know the letters of ASCII alone.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
/// Whether `text` could name a variable in C.
bool is_identifier(std::string_view text);

/// For messages: the start of a text that may be long, with control characters escaped.
std::string excerpt(std::string_view text);
/// The end of a message about a bad number: "; write a decimal point: 0.5" for "0,5", else nothing.
std::string decimal_point_advice(std::string_view text);
/// The end of a message about an unknown word: "did you mean 'x'?" if one is close, else the choices.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace kiln
