#include "formats/hdf5/lz4_check.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace kiln::formats::hdf5 {
namespace {

std::optional<std::uint64_t> take_big_endian(Stored& rest, std::size_t bytes) {
  if (rest.size() < bytes) return std::nullopt;
  std::uint64_t value = 0;
  for (const unsigned char byte : rest.first(bytes)) value = value << 8 | byte;
  rest = rest.subspan(bytes);
  return value;
}

/// The next block, which starts with its length.
std::optional<Stored> take_stored_block(Stored& rest) {
  const auto bytes = take_big_endian(rest, 4);
  if (!bytes || *bytes > rest.size()) return std::nullopt;
  const Stored block = rest.first(*bytes);
  rest = rest.subspan(*bytes);
  return block;
}

/// An LZ4 block is a run of sequences: a token, literals, and but for the last a copy of earlier output.
bool lz4_block_yields(Stored block, std::size_t expected) {
  constexpr std::size_t shortest_copy = 4;
  std::size_t at = 0;
  const auto length_from = [&](std::size_t length) {
    for (bool goes_on = length == 15; goes_on && at < block.size(); goes_on = block[at++] == 255)
      length += block[at];
    return length;
  };
  for (std::size_t yielded = 0; at < block.size();) {
    const unsigned token = block[at++];
    const std::size_t literals = length_from(token >> 4);
    at += literals;
    yielded += literals;
    if (at + 2 > block.size()) return at == block.size() && yielded == expected;
    const std::size_t distance = block[at] | block[at + 1] << 8;
    at += 2;
    if (distance == 0 || distance > yielded) return false;
    yielded += length_from(token & 15) + shortest_copy;
  }
  return false;
}

}  // namespace

bool is_sound_lz4(Stored chunk, std::size_t limit) {
  const auto total = take_big_endian(chunk, 8);
  const auto block_bytes = take_big_endian(chunk, 4);
  if (!total || !block_bytes || *total > limit || *block_bytes == 0) return false;
  for (std::size_t done = 0; done < *total; done += *block_bytes) {
    const std::size_t expected = std::min(*block_bytes, *total - done);
    const auto block = take_stored_block(chunk);
    // A block that would not shrink is kept as it is.
    if (!block || (block->size() != expected && !lz4_block_yields(*block, expected))) return false;
  }
  return true;
}

bool is_sound_bitshuffle(Stored chunk, std::size_t limit, std::span<const unsigned> settings) {
  enum Setting { element_bytes = 2, compression = 4 };
  enum Compression : unsigned { with_lz4 = 2, with_zstandard = 3 };
  if (settings.size() <= element_bytes || settings[element_bytes] == 0) return false;
  const unsigned method = settings.size() > compression ? settings[compression] : 0;
  if (method != with_lz4 && method != with_zstandard) return true;

  // Blocks hold whole groups of eight elements. The elements that are left over follow as they are.
  const std::size_t group = std::size_t{8} * settings[element_bytes];
  const auto total = take_big_endian(chunk, 8);
  auto block_bytes = take_big_endian(chunk, 4);
  if (!total || !block_bytes || *total > limit || *block_bytes % group != 0) return false;
  if (*block_bytes == 0) block_bytes = std::max(8192 / group * group, 16 * group);
  const std::size_t in_blocks = *total / group * group;
  for (std::size_t done = 0; done < in_blocks; done += *block_bytes) {
    const auto block = take_stored_block(chunk);
    if (!block) return false;
    if (method == with_lz4 && !lz4_block_yields(*block, std::min(*block_bytes, in_blocks - done)))
      return false;
  }
  return chunk.size() >= *total - in_blocks;
}

}  // namespace kiln::formats::hdf5
