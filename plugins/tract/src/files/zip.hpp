// As much of the ZIP format as TRX needs, with ZIP64.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "files/byte_stream.hpp"

namespace kiln::tract::zip {

/// The files in an archive, by name. Refuses encryption, and any compression but deflate.
std::map<std::string, FilePart> read_members(const std::filesystem::path& path);

/// A member that is written as it is. All bear one date, so that equal content gives equal bytes.
struct Stored {
  std::string name;
  std::int64_t size = 0;
  std::uint32_t crc = 0;
  std::int64_t header_offset = 0;
};

/// What precedes the member's content. Its length depends on the name and the size.
std::string local_header(const Stored& member);
/// What ends the archive, from `offset` on.
std::string directory(const std::vector<Stored>& members, std::int64_t offset);

}  // namespace kiln::tract::zip
