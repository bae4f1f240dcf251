#include <zlib.h>

#include "formats/inflate.hpp"

namespace kiln::formats {

std::optional<std::size_t> inflate_whole(std::span<const unsigned char> stream,
                                         std::span<unsigned char> room) {
  uLongf bytes = room.size();
  if (uncompress(room.data(), &bytes, stream.data(), stream.size()) != Z_OK) return std::nullopt;
  return bytes;
}

}  // namespace kiln::formats
