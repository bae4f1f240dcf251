#include "jit/record.hpp"

#include <openssl/evp.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "core/files.hpp"
#include "jit/cache_folder.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"

namespace kiln {
namespace {

constexpr std::size_t digest_bytes = 32;

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, digest_bytes> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1) {
    fail("OpenSSL cannot compute SHA-256");
  }
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string heading(std::string_view format, std::string_view body) {
  return fmt::format("{} {} {}\n", format, body.size(), sha256(body));
}

}  // namespace

std::string pack_fields(std::span<const std::string> fields) {
  std::string bytes;
  for (const std::string& field : fields)
    bytes.append(fmt::format("{}\n", field.size())).append(field).push_back('\n');
  return bytes;
}

std::optional<std::vector<std::string>> unpack_fields(std::string_view bytes) {
  std::vector<std::string> fields;
  while (!bytes.empty()) {
    const std::size_t line_end = bytes.find('\n');
    if (line_end == std::string_view::npos) return std::nullopt;
    const auto length = parse_int(bytes.substr(0, line_end));
    bytes.remove_prefix(line_end + 1);
    if (!length || *length < 0 || *length >= std::ssize(bytes) || bytes[*length] != '\n') return std::nullopt;
    fields.emplace_back(bytes.substr(0, *length));
    bytes.remove_prefix(*length + 1);
  }
  return fields;
}

std::string digest_of(std::span<const std::string> fields) { return sha256(pack_fields(fields)); }

std::string pack_record(std::string_view format, std::span<const std::string> fields) {
  const std::string body = pack_fields(fields);
  return heading(format, body) + body;
}

std::optional<std::vector<std::string>> unpack_record(std::string_view format, std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) return std::nullopt;
  const std::string_view body = bytes.substr(line_end + 1);
  if (bytes.substr(0, line_end + 1) != heading(format, body)) return std::nullopt;
  return unpack_fields(body);
}

bool is_newer_format(std::string_view format, std::string_view bytes) {
  const std::string_view kind = format.substr(0, format.rfind('-') + 1);
  const std::string_view word = bytes.substr(0, bytes.find_first_of(" \n"));
  return word.starts_with(kind) &&
         parse_int(word.substr(kind.size())).value_or(0) > parse_int(format.substr(kind.size())).value_or(0);
}

std::string_view name_of(FileCondition condition) {
  constexpr std::array names = {"sound", "absent", "unreadable", "damaged", "from a newer release of Kiln"};
  return names.at(static_cast<std::size_t>(condition));
}

StoredRecord read_record(const std::filesystem::path& path, std::string_view format) {
  // Only opening tells, since another process may remove the file or put it in place at any moment.
  std::ifstream file(path, std::ios::binary);
  const int cause = errno;
  std::error_code ignored;
  if (!file) {
    const bool is_there = cause != ENOENT && cause != ESTALE && std::filesystem::exists(path, ignored);
    return {is_there ? FileCondition::unreadable : FileCondition::absent};
  }
  std::ostringstream bytes;
  if (file.peek() != std::ifstream::traits_type::eof()) bytes << file.rdbuf();
  if (file.bad() || !bytes) return {FileCondition::unreadable};
  if (auto fields = unpack_record(format, bytes.view())) return {FileCondition::sound, std::move(*fields)};
  return {is_newer_format(format, bytes.view()) ? FileCondition::newer : FileCondition::damaged};
}

std::size_t write_record(const std::filesystem::path& path, std::string_view format,
                         std::span<const std::string> fields) {
  create_private_folder(path.parent_path());
  const std::string bytes = pack_record(format, fields);
  write_file_atomically(path, bytes);
  return bytes.size();
}

}  // namespace kiln
