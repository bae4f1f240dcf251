#include "jit/record.hpp"

#include <openssl/evp.h>

#include <array>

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

std::string frame(std::span<const std::string> fields) {
  std::string bytes;
  for (const std::string& field : fields) bytes += fmt::format("{}\n{}\n", field.size(), field);
  return bytes;
}

std::optional<std::vector<std::string>> unframe(std::string_view bytes) {
  std::vector<std::string> fields;
  while (!bytes.empty()) {
    const std::size_t line_end = bytes.find('\n');
    if (line_end == std::string_view::npos) return std::nullopt;
    const auto length = parse_int(bytes.substr(0, line_end));
    bytes.remove_prefix(line_end + 1);
    if (!length || *length < 0 || *length >= std::ssize(bytes)) return std::nullopt;
    fields.emplace_back(bytes.substr(0, *length));
    bytes.remove_prefix(*length + 1);
  }
  return fields;
}

std::string heading(std::string_view format, std::string_view body) {
  return fmt::format("{} {} {}\n", format, body.size(), sha256(body));
}

}  // namespace

std::string digest_of(std::span<const std::string> fields) { return sha256(frame(fields)); }

std::string pack_record(std::string_view format, std::span<const std::string> fields) {
  const std::string body = frame(fields);
  return heading(format, body) + body;
}

std::optional<std::vector<std::string>> unpack_record(std::string_view format, std::string_view bytes) {
  const std::size_t line_end = bytes.find('\n');
  if (line_end == std::string_view::npos) return std::nullopt;
  const std::string_view body = bytes.substr(line_end + 1);
  if (bytes.substr(0, line_end + 1) != heading(format, body)) return std::nullopt;
  return unframe(body);
}

}  // namespace kiln
