// The plugins for LZ4 and bitshuffle trust the lengths inside a chunk, and crash on one that is damaged.
// These functions walk those lengths, without decoding anything.
#pragma once

#include <cstddef>
#include <span>

namespace kiln::formats::hdf5 {

using Stored = std::span<const unsigned char>;

/// Whether the chunk stays within its bounds, and yields at most `limit` bytes.
bool is_sound_lz4(Stored chunk, std::size_t limit);

/// Likewise. `settings` are those of the filter.
bool is_sound_bitshuffle(Stored chunk, std::size_t limit, std::span<const unsigned> settings);

}  // namespace kiln::formats::hdf5
