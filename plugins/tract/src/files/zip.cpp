#include "files/zip.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <string_view>
#include <utility>

#include "files/bytes.hpp"
#include "formats/header_checks.hpp"

namespace kiln::tract::zip {
namespace {

using std::uint16_t;
using std::uint32_t;

constexpr std::string_view local_mark = "PK\3\4";
constexpr std::string_view entry_mark = "PK\1\2";
constexpr std::string_view end_mark = "PK\5\6";
constexpr std::string_view wide_end_mark = "PK\6\6";
constexpr std::string_view locator_mark = "PK\6\7";
constexpr std::int64_t local_bytes = 30;
constexpr std::int64_t entry_bytes = 46;
constexpr std::int64_t end_bytes = 22;
constexpr std::int64_t wide_end_bytes = 56;
constexpr std::int64_t locator_bytes = 20;

constexpr int stored_method = 0;
constexpr int deflate_method = 8;
constexpr int narrow_version = 20;
constexpr int wide_version = 45;
constexpr int wide_field_id = 1;
/// In a 32-bit field: the number is in a ZIP64 record.
constexpr std::int64_t elsewhere = 0xffffffff;

/// Python's limit, from which older versions of trx-python work out where a member's content starts.
bool is_wide(std::int64_t number) { return number > 0x7fffffff; }
std::int64_t narrowed(std::int64_t number) { return is_wide(number) ? elsewhere : number; }

std::string wide_field(std::initializer_list<std::int64_t> numbers) {
  std::string content;
  for (const std::int64_t number : numbers) {
    if (is_wide(number)) append_as<std::int64_t>(content, number);
  }
  if (content.empty()) return content;
  std::string field;
  append_as<uint16_t>(field, wide_field_id, content.size());
  return field + content;
}

/// The fields that a local header and an entry of the directory have in common.
std::string description(const Stored& member, const std::string& extra) {
  constexpr int first_day_of_1980 = 1 << 5 | 1;
  std::string bytes;
  append_as<uint16_t>(bytes, extra.empty() ? narrow_version : wide_version, /*flags*/ 0, stored_method,
                      /*time*/ 0, first_day_of_1980);
  append_as<uint32_t>(bytes, member.crc, narrowed(member.size), narrowed(member.size));
  append_as<uint16_t>(bytes, member.name.size(), extra.size());
  return bytes;
}

[[noreturn]] void refuse_damaged(const formats::BinaryFile& file) {
  refuse("{} is damaged: its ZIP directory does not fit its content", file.name());
}

std::string record_at(const formats::BinaryFile& file, std::int64_t offset, std::int64_t bytes,
                      std::string_view mark) {
  std::string record = file.read(offset, bytes);
  if (!record.starts_with(mark)) refuse_damaged(file);
  return record;
}

struct Directory {
  std::int64_t entries = 0;
  std::int64_t offset = 0;
};

Directory find_directory(const formats::BinaryFile& file) {
  constexpr std::int64_t longest_comment = 0xffff;
  const std::int64_t start =
      std::max<std::int64_t>(file.size() - longest_comment - end_bytes - locator_bytes, 0);
  const std::string tail = file.read(start, file.size() - start);
  const std::size_t end =
      std::ssize(tail) < end_bytes ? std::string::npos : tail.rfind(end_mark, tail.size() - end_bytes);
  if (end == std::string::npos) refuse("{} is truncated, or not a ZIP archive", file.name());
  if (end < locator_bytes || !tail.substr(end - locator_bytes).starts_with(locator_mark)) {
    return {number_at<uint16_t>(&tail[end + 10]), number_at<uint32_t>(&tail[end + 16])};
  }
  const auto wide_end = number_at<std::int64_t>(&tail[end - locator_bytes + 8]);
  const std::string record = record_at(file, wide_end, wide_end_bytes, wide_end_mark);
  return {number_at<std::int64_t>(&record[32]), number_at<std::int64_t>(&record[48])};
}

/// The content of the ZIP64 field among an entry's extra fields, if there is one.
std::string_view find_wide_field(std::string_view extra) {
  while (extra.size() >= 4) {
    const std::string_view content = extra.substr(4, number_at<uint16_t>(&extra[2]));
    if (number_at<uint16_t>(extra.data()) == wide_field_id) return content;
    extra.remove_prefix(4 + content.size());
  }
  return {};
}

FilePart locate(FilePart part, const std::string& entry, const std::string& extra) {
  const formats::BinaryFile& file = *part.file;
  const int method = number_at<uint16_t>(&entry[10]);
  if ((number_at<uint16_t>(&entry[8]) & 1) != 0) refuse("{} is encrypted", part.name);
  if (method != stored_method && method != deflate_method) {
    refuse("{} is compressed by ZIP method {}; only deflate is read", part.name, method);
  }
  std::string_view wide = find_wide_field(extra);
  const auto widened = [&](int place) {
    std::int64_t number = number_at<uint32_t>(&entry[place]);
    if (number != elsewhere || wide.size() < sizeof(number)) return number;
    number = number_at<std::int64_t>(wide.data());
    wide.remove_prefix(sizeof(number));
    if (number < 0) refuse_damaged(file);
    return number;
  };
  part.size = widened(24);
  const std::int64_t packed_size = widened(20);
  const std::int64_t header = widened(42);
  const std::string local = record_at(file, header, local_bytes, local_mark);
  part.offset = header + local_bytes + number_at<uint16_t>(&local[26]) + number_at<uint16_t>(&local[28]);
  part.crc = number_at<uint32_t>(&entry[16]);
  file.require(part.offset, packed_size);
  if (method == stored_method ? part.size != packed_size
                              : std::cmp_greater(part.size / formats::best_deflate_ratio, packed_size)) {
    refuse_damaged(file);
  }
  if (method == deflate_method) part.deflated_size = packed_size;
  return part;
}

}  // namespace

std::map<std::string, FilePart> read_members(const std::filesystem::path& path) {
  const auto file = std::make_shared<const formats::BinaryFile>(path);
  auto [entries, offset] = find_directory(*file);
  std::map<std::string, FilePart> members;
  for (; entries > 0; --entries) {
    const std::string entry = record_at(*file, offset, entry_bytes, entry_mark);
    const std::string name = file->read(offset + entry_bytes, number_at<uint16_t>(&entry[28]));
    offset += entry_bytes + std::ssize(name);
    const std::string extra = file->read(offset, number_at<uint16_t>(&entry[30]));
    offset += std::ssize(extra) + number_at<uint16_t>(&entry[32]);
    if (name.ends_with('/')) continue;
    members[name] = locate({file, fmt::format("{} in {}", name, file->name())}, entry, extra);
  }
  return members;
}

std::string local_header(const Stored& member) {
  const std::string extra = wide_field({member.size, member.size});
  return std::string(local_mark) + description(member, extra) + member.name + extra;
}

std::string directory(const std::vector<Stored>& members, std::int64_t offset) {
  constexpr int made_on_unix = 3 << 8 | wide_version;
  constexpr uint32_t readable_file = 0100644U << 16;
  std::string bytes;
  for (const Stored& member : members) {
    const std::string extra = wide_field({member.size, member.size, member.header_offset});
    append_as<uint16_t>(bytes += entry_mark, made_on_unix);
    bytes += description(member, extra);
    append_as<uint16_t>(bytes, /*comment*/ 0, /*disk*/ 0, /*is text*/ 0);
    append_as<uint32_t>(bytes, readable_file, narrowed(member.header_offset));
    bytes += member.name + extra;
  }
  const std::int64_t size = std::ssize(bytes);
  if (is_wide(offset)) {
    append_as<std::int64_t>(bytes += wide_end_mark, wide_end_bytes - 12);
    append_as<uint16_t>(bytes, made_on_unix, wide_version);
    append_as<uint32_t>(bytes, /*disk*/ 0, /*the directory's disk*/ 0);
    append_as<std::int64_t>(bytes, members.size(), members.size(), size, offset);
    append_as<uint32_t>(bytes += locator_mark, /*disk*/ 0);
    append_as<std::int64_t>(bytes, offset + size);
    append_as<uint32_t>(bytes, /*disks*/ 1);
  }
  append_as<uint16_t>(bytes += end_mark, /*disk*/ 0, /*the directory's disk*/ 0, members.size(),
                      members.size());
  append_as<uint32_t>(bytes, size, narrowed(offset));
  append_as<uint16_t>(bytes, /*comment*/ 0);
  return bytes;
}

}  // namespace kiln::tract::zip
