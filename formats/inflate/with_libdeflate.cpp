#include <libdeflate.h>

#include <memory>
#include <new>

#include "formats/inflate.hpp"

namespace kiln::formats {

std::optional<std::size_t> inflate_whole(std::span<const unsigned char> stream,
                                         std::span<unsigned char> room) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  std::size_t bytes = 0;
  const libdeflate_result result = libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(),
                                                              room.data(), room.size(), &bytes);
  return result == LIBDEFLATE_SUCCESS ? std::optional(bytes) : std::nullopt;
}

}  // namespace kiln::formats
