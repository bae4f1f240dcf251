// Finds where a word's runs touch those of earlier words.
#pragma once

#include <kiln/device/convert.cuh>

#include "unions.cuh"

namespace image::label {

constexpr bool by_value = BY_VALUE;

/// Of a word.
struct Place {
  int x;
  int y;
  int z;
};

__device__ __forceinline__ unsigned word_at(const Chunk& chunk, Place place) {
  return (place.z * chunk.rows + place.y) * chunk.row_words + place.x;
}

__device__ __forceinline__ bool is_within(const Chunk& chunk, Place place) {
  return place.x < chunk.row_words && place.y < chunk.rows && place.z < chunk.planes;
}

__device__ __forceinline__ bool share_a_tile(Place one, Place other, TileShape tile) {
  return ((one.x ^ other.x) >> tile.x | (one.y ^ other.y) >> tile.y | (one.z ^ other.z) >> tile.z) == 0;
}

/// Unites the runs of the word at a place with those that they touch. The `Scope` says which other words it
/// `takes`, and gives each word's `index` in the forest. A warp's lanes work together, also those whose place
/// lies outside the chunk.
template <class Scope, class WarpUnions>
class Contacts {
 public:
  __device__ Contacts(const IMAGE_T* image, const Chunk& chunk, const Scope& scope, WarpUnions& unions,
                      Place place)
      : image_(image),
        chunk_(chunk),
        scope_(scope),
        unions_(unions),
        place_(place),
        index_(word_at(chunk, place)),
        word_(is_within(chunk, place) ? word_by(0, 0, 0) : Word{}) {}

  // A contact is `implied` where other contacts join the same runs. That spares most of the work in large
  // components, but holds only if all elements that are set connect.
  __device__ __forceinline__ void unite_all() const {
    if (!unions_.any(word_.set != 0)) return;
    const Word above = near(0, -1, 0);
    const Word behind = near(0, 0, -1);
    const Word behind_above = near(0, -1, -1);
    const bool has_edges = chunk_.connectivity >= 2;
    const bool has_corners = chunk_.connectivity >= 3;
    const unsigned goes_on = word_.set & near(-1, 0, 0).set >> 31;
    unite_bits(goes_on, 0, 0, -1);
    unite_with_row(above, -1, 0, goes_on & near(-1, -1, 0).set >> 31, has_edges, 0);
    unite_with_row(behind, 0, -1, (goes_on & near(-1, 0, -1).set >> 31) | (above.set & behind_above.set),
                   has_edges, 0);
    if (!has_edges) return;
    const unsigned over = above.set | behind.set;
    unite_with_row(behind_above, -1, -1, over, has_corners, over);
    const unsigned under = near(0, 1, 0).set | behind.set;
    unite_with_row(near(0, 1, -1), 1, -1, under, has_corners, under);
  }

 private:
  __device__ __forceinline__ Place moved(int dx, int dy, int dz) const {
    return {place_.x + dx, place_.y + dy, place_.z + dz};
  }

  __device__ __forceinline__ Word word_by(int dx, int dy, int dz) const {
    return chunk_.words[index_ + word_at(chunk_, {dx, dy, dz})];
  }

  /// Empty outside the chunk, and for a word that needs no neighbours.
  __device__ __forceinline__ Word near(int dx, int dy, int dz) const {
    const bool exists = (dx >= 0 || place_.x > 0) && (dx <= 0 || place_.x + 1 < chunk_.row_words) &&
                        (dy >= 0 || place_.y > 0) && (dy <= 0 || place_.y + 1 < chunk_.rows) &&
                        (dz >= 0 || place_.z > 0);
    return exists && word_.set != 0 ? word_by(dx, dy, dz) : Word{};
  }

  __device__ __forceinline__ void unite_with_row(Word other, int dy, int dz, unsigned implied,
                                                 bool has_diagonals, unsigned implied_diagonals) const {
    const unsigned overlap = word_.set & other.set;
    const unsigned firsts = overlap & (word_.starts | other.starts);
    // A carry runs through each stretch of overlap, and leaves it only if no bit of it is implied.
    const uint64_t carried = uint64_t{overlap & ~implied} + firsts;
    const auto lasts = static_cast<unsigned>((carried & ~uint64_t{overlap}) >> 1);
    unite_bits(by_value ? firsts : lasts, dy, dz, 0);
    if (!has_diagonals) return;

    const unsigned other_left = other.set << 1 | near(-1, dy, dz).set >> 31;
    const unsigned other_right = other.set >> 1 | near(1, dy, dz).set << 31;
    if constexpr (by_value) {
      const unsigned ends = word_.set & ~((word_.set & ~word_.starts) >> 1);
      unite_bits(word_.starts & other_left, dy, dz, -1);
      unite_bits(ends & other_right, dy, dz, 1);
    } else {
      const unsigned open = word_.set & ~other.set & ~implied_diagonals;
      unite_bits(open & other_left & ~(word_.set << 1), dy, dz, -1);
      unite_bits(open & other_right & ~(word_.set >> 1), dy, dz, 1);
    }
  }

  // Each of `bits` touches the element `shift` columns from it in the row that lies dy and dz away.
  __device__ __forceinline__ void unite_bits(unsigned bits, int dy, int dz, int shift) const {
    const unsigned crossing = shift < 0 ? 1 : shift > 0 ? 1U << 31 : 0;
    if (!scope_.takes(place_, moved(0, dy, dz))) bits &= crossing;
    if (!scope_.takes(place_, moved(shift, dy, dz))) bits &= ~crossing;
    for (; unions_.any(bits != 0); bits &= bits - 1) {
      const int bit = __ffs(bits) - 1;
      const int dx = (bit + shift) >> 5;
      const int other_bit = (bit + shift) & 31;
      const bool connects =
          bits != 0 && (!by_value || value_at(place_, bit) == value_at(moved(dx, dy, dz), other_bit));
      unsigned one = 0, other = 0;
      if (connects) {
        one = scope_.index(place_) * word_bits + rank_at(word_, bit);
        other = scope_.index(moved(dx, dy, dz)) * word_bits + rank_at(word_by(dx, dy, dz), other_bit);
      }
      unions_.add(connects, one, other);
    }
  }

  __device__ auto value_at(Place place, int bit) const {
    return kiln::widen(
        image_[(place.z * chunk_.rows + place.y) * chunk_.columns + place.x * word_bits + bit]);
  }

  const IMAGE_T* image_;
  const Chunk& chunk_;
  const Scope& scope_;
  WarpUnions& unions_;
  Place place_;
  unsigned index_;
  Word word_;
};

}  // namespace image::label
