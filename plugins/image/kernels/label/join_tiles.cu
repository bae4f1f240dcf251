// Joins the runs within each tile in shared memory, and starts the chunk's forest from the result.
#include "../measure/elements.cuh"
#include "contacts.cuh"

using namespace image::label;
using image::measure::meet;

constexpr int threads = BLOCK;
constexpr int most_runs = by_value ? word_bits : word_bits / 2;
using WarpUnions = Unions<LANES, Forest<false>>;

struct Tile {
  Forest<false> forest;
  TileShape shape;
  Place corner;

  __device__ bool takes(Place one, Place other) const { return share_a_tile(one, other, shape); }
  __device__ unsigned index(Place place) const {
    const int row = ((place.z - corner.z) << shape.y) + place.y - corner.y;
    return (row << shape.x) + place.x - corner.x;
  }
  __device__ Place place(int index) const {
    return {corner.x + (index & ((1 << shape.x) - 1)), corner.y + (index >> shape.x & ((1 << shape.y) - 1)),
            corner.z + (index >> (shape.x + shape.y))};
  }
};

extern "C" __global__ void __launch_bounds__(BLOCK)
    join_tiles(const IMAGE_T* image, const __grid_constant__ Chunk chunk, TileShape shape) {
  __shared__ unsigned parents[most_runs * tile_words];
  __shared__ unsigned char runs[tile_words];
  __shared__ uint2 room[WarpUnions::room_per_lane * threads];
  const int across = ((chunk.row_words - 1) >> shape.x) + 1;
  const int down = ((chunk.rows - 1) >> shape.y) + 1;
  const int number = blockIdx.x;
  const Tile tile{
      {parents, tile_words},
      shape,
      {number % across << shape.x, number / across % down << shape.y, number / across / down << shape.z}};

  for (int i = threadIdx.x; i < tile_words; i += threads) {
    const Place place = tile.place(i);
    const int count = runs[i] =
        is_within(chunk, place) ? __popc(chunk.words[word_at(chunk, place)].starts) : 0;
    for (int rank = 0; rank < count; ++rank) *tile.forest.slot(i, rank) = i * word_bits + rank;
  }
  meet<threads>();
  WarpUnions unions(tile.forest, room);
  for (int i = threadIdx.x; i < tile_words; i += threads)
    Contacts<Tile, WarpUnions>(image, chunk, tile, unions, tile.place(i)).unite_all();
  unions.finish();
  meet<threads>();
  for (int i = threadIdx.x; i < tile_words; i += threads) {
    for (int rank = 0; rank < runs[i]; ++rank) {
      const unsigned root = tile.forest.root_by_shortcuts(i * word_bits + rank);
      *forest_of(chunk).slot(word_at(chunk, tile.place(i)), rank) =
          word_at(chunk, tile.place(root / word_bits)) * word_bits + root % word_bits;
    }
  }
}
