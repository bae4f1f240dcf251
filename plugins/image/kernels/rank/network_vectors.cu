// Runs a generated network on the CPU. One thread has the whole tile, with columns as the lanes of vectors.
#include "march.cuh"

using namespace image::ranks;

using Word = Key __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(1)));

constexpr int lanes = sizeof(Word) / sizeof(Key);
constexpr int tile_width = TILE_X;
constexpr int tile_height = ONE_ROW ? patch_y : TILE_Y;
constexpr int pitch = tile_width + window_x - 1;

struct Patch {
  const Key (&tile)[patch_z][tile_height + window_y - 1][pitch];
  Key (&results)[patch_z][tile_height][tile_width];
  int top, left;

  __forceinline__ Word read(int z, int y, int x) const {
    return *reinterpret_cast<const Word*>(&tile[z][top + y][left + x]);
  }
  __forceinline__ void write(int z, int y, int x, Word word) {
    *reinterpret_cast<Word*>(&results[z][top + y][left + x]) = word;
  }
  __forceinline__ static Word low(Word a, Word b) { return a < b ? a : b; }
  __forceinline__ static Word high(Word a, Word b) { return a > b ? a : b; }
  __forceinline__ static Word other(Word a, Word b, Word /*least*/, int /*turn*/) { return high(a, b); }
};

#include <kiln/generated.cuh>

/// Turns the part of a row that the tile's windows cover into keys.
class RowReader {
 public:
  RowReader(const Extent& columns, Index column, int count, const Rule& rule)
      : keys_(rule), cval_(bits_of_cval(rule)), count_(count) {
    for (int x = 0; x < count; ++x) offsets_[x] = offset_along(columns, column + x, rule.border);
    const Index first = columns.out_begin - columns.before + column - columns.in_begin;
    plain_begin_ = lower<Index>(higher<Index>(-first, 0), count);
    plain_end_ = columns.in_stride == 1 ? lower<Index>(columns.in_count - first, count) : plain_begin_;
  }

  __noinline__ void read(const Key* samples, Index row, Key* __restrict__ to) const {
    const Keys keys = keys_;
    const int begin = plain_begin_, end = row < 0 ? begin : plain_end_;
    const auto read_one = [&](int x) {
      to[x] = keys.key_of((row | offsets_[x]) < 0 ? cval_ : samples[row + offsets_[x]]);
    };
    for (int x = 0; x < begin; ++x) read_one(x);
    const Key* plain = samples + row + offsets_[begin];
    for (int x = 0; x < end - begin; ++x) to[begin + x] = keys.key_of(plain[x]);
    for (int x = end; x < count_; ++x) read_one(x);
  }

 private:
  Keys keys_;
  Key cval_;
  int count_, plain_begin_, plain_end_;
  Index offsets_[pitch];
};

__noinline__ void write_row(const Key* from, int count, Keys keys, Key* __restrict__ to, Index stride) {
  for (int x = 0; x < count; ++x) to[x * stride] = keys.bits_of(from[x]);
}

extern "C" __global__ void apply_network(const Key* samples, Key* results, Extent items, Extent planes,
                                         Extent rows, Extent columns, Rule rule) {
  __shared__ Key tile[patch_z][tile_height + window_y - 1][pitch];
  __shared__ Key found[patch_z][tile_height][tile_width];
  __shared__ Word carried[tile_height / patch_y][tile_width / lanes][carried_words];
  const March march(planes, rows, columns, tile_height, tile_width);
  if (march.begin >= march.end) return;
  const int height = lower<Index>(rows.out_count - march.row, tile_height);
  const int width = lower<Index>(columns.out_count - march.column, tile_width);
  const RowReader reader(columns, march.column, width + window_x - 1, rule);
  const Key* volume = samples + offset_along(items, march.item, rule.border);
  Key* corner = results + march.item * items.out_stride + march.row * rows.out_stride +
                march.column * columns.out_stride;

  for (Index first = march.begin - warm_up; first < march.end; first += patch_z) {
    for (int z = 0; z < patch_z; ++z) {
      const Index plane = offset_along(planes, first + window_z - 1 + z, rule.border);
      for (int y = 0; y < height + window_y - 1; ++y) {
        reader.read(volume, joined(plane, offset_along(rows, march.row + y, rule.border)), tile[z][y]);
      }
    }
    for (int top = 0; top < height; top += patch_y) {
      for (int left = 0; left < width; left += lanes) {
        Patch patch{tile, found, top, left};
        advance(patch, carried[top / patch_y][left / lanes]);
      }
    }
    if (first < march.begin) continue;
    for (int z = 0; z < lower<Index>(march.end - first, patch_z); ++z) {
      for (int y = 0; y < height; ++y) {
        Key* row = corner + (first + z) * planes.out_stride + y * rows.out_stride;
        write_row(found[z][y], width, Keys(rule), row, columns.out_stride);
      }
    }
  }
}
