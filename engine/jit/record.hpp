// Lists of strings, framed so that no two lists have the same bytes. docs/cache.md gives the grammar.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// The SHA-256 of the framed fields, as 64 hexadecimal digits.
std::string digest_of(std::span<const std::string> fields);

/// The content of a file that holds `fields`. `format` names its kind and version.
std::string pack_record(std::string_view format, std::span<const std::string> fields);

/// The fields, unless `bytes` are damaged or of another format.
std::optional<std::vector<std::string>> unpack_record(std::string_view format, std::string_view bytes);

}  // namespace kiln
