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
/// "256M", "1.5GiB" or "4096"; the multiples are powers of 1024.
std::optional<std::size_t> parse_bytes(std::string_view text);

std::string format_bytes(std::size_t bytes);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::string to_lower(std::string_view text);
std::string_view trim(std::string_view text);
/// Whether `text` could name a variable in C.
bool is_identifier(std::string_view text);

/// The end of a message about an unknown word: "did you mean 'x'?" if one is close, else the choices.
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace kiln
