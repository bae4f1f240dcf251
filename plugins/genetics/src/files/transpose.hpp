#pragma once

#include <algorithm>
#include <cstdint>

namespace kiln::genetics {

/// Turns `rows` rows of `columns` words into `columns` rows, in tiles that stay in the cache.
inline void transpose_words(const std::uint32_t* from, std::int64_t rows, std::int64_t columns,
                            std::uint32_t* to) {
  constexpr std::int64_t tile = 16;
  for (std::int64_t first = 0; first < rows; first += tile) {
    for (std::int64_t column = 0; column < columns; ++column) {
      for (std::int64_t row = first; row < std::min(first + tile, rows); ++row) {
        to[column * rows + row] = from[row * columns + column];
      }
    }
  }
}

}  // namespace kiln::genetics
