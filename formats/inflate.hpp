#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace kiln::formats {

/// Inflates a whole zlib stream, and returns how many bytes it held. Null if it is damaged or does not fit.
/// It uses libdeflate, which is much faster, in a build that has it.
std::optional<std::size_t> inflate_whole(std::span<const unsigned char> stream,
                                         std::span<unsigned char> room);

}  // namespace kiln::formats
