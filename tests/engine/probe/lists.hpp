// What the probe's operations on ragged arrays compute, for them and for the tests that check them.
#pragma once

#include <array>
#include <cstdint>
#include <kiln/plugin.hpp>
#include <vector>

namespace kiln::probe {

using Row = std::array<std::uint32_t, 2>;
using List = std::vector<Row>;
using Lists = std::vector<List>;

inline std::uint32_t mix(std::uint32_t hash, std::uint64_t value) {
  return static_cast<std::uint32_t>((hash + value + 1) * 0x9e3779b97f4a7c15ULL >> 32);
}

/// Each item yields up to two lists, of up to `longest` rows.
inline Lists lists_of(Range items, std::int64_t longest) {
  Lists lists;
  for (std::int64_t item = items.begin; item < items.end; ++item) {
    for (std::uint32_t left = mix(1, item) % 3; left > 0; --left) {
      List& list = lists.emplace_back(mix(left + 1, item * 7) % (longest + 1));
      for (std::uint32_t row = 0; row < list.size(); ++row) list[row] = {mix(left, item), row};
    }
  }
  return lists;
}

inline bool passes_sieve(const List& list, std::uint32_t bias) { return (list.size() + bias) % 3 != 1; }

/// Changes with any list's content, length or place.
inline std::uint32_t digest_of(const Lists& lists, std::uint32_t digest = 0) {
  for (const List& list : lists) {
    digest = mix(digest, list.size());
    for (const Row& row : list) digest = mix(mix(digest, row[0]), row[1]);
  }
  return digest;
}

void add_list_operations(Operations& operations);

}  // namespace kiln::probe
