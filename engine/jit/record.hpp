// Lists of strings, framed so that no two lists have the same bytes. docs/cache.md gives the grammar.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

std::string pack_fields(std::span<const std::string> fields);
/// Unset unless `bytes` are whole fields.
std::optional<std::vector<std::string>> unpack_fields(std::string_view bytes);

/// The SHA-256 of the packed fields, as 64 hexadecimal digits. Stored files hold such digests.
std::string digest_of(std::span<const std::string> fields);

/// The content of a file that holds `fields`. `format` names its kind and version: "kiln-kernel-1".
std::string pack_record(std::string_view format, std::span<const std::string> fields);
/// The fields, unless `bytes` are damaged or of another format.
std::optional<std::vector<std::string>> unpack_record(std::string_view format, std::string_view bytes);

/// Whether the first word of `bytes` names a later version of `format`.
bool is_newer_format(std::string_view format, std::string_view bytes);

/// What was found in the place of a stored file. Only a damaged one is of use to nobody.
enum class FileCondition { sound, absent, unreadable, damaged, newer };
/// To follow "the file is".
std::string_view name_of(FileCondition condition);

struct StoredRecord {
  FileCondition condition;
  std::vector<std::string> fields = {};  ///< Of a sound one.
};
StoredRecord read_record(const std::filesystem::path& path, std::string_view format);
/// Replaces the file at once, and creates any missing folders as `create_private_folder` does. Returns its
/// size.
std::size_t write_record(const std::filesystem::path& path, std::string_view format,
                         std::span<const std::string> fields);

}  // namespace kiln
