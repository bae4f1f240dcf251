// Joins the runs that touch across the borders of tiles.
#include "contacts.cuh"

using namespace image::label;

using WarpUnions = Unions<LANES, Forest<CACHED>>;

struct Borders {
  TileShape shape;
  const Chunk& chunk;

  __device__ bool takes(Place one, Place other) const { return !share_a_tile(one, other, shape); }
  __device__ unsigned index(Place place) const { return word_at(chunk, place); }
};

extern "C" __global__ void __launch_bounds__(BLOCK, 2)
    join_borders(const IMAGE_T* image, const __grid_constant__ Chunk chunk, TileShape shape) {
  __shared__ uint2 room[WarpUnions::room_per_lane * BLOCK];
  const int word = thread_in_grid();
  const int row = word / chunk.row_words;
  const Place place{word % chunk.row_words, row % chunk.rows, row / chunk.rows};
  const Borders borders{shape, chunk};
  WarpUnions unions(forest_of<CACHED>(chunk), room);
  Contacts<Borders, WarpUnions>(image, chunk, borders, unions, place).unite_all();
  unions.finish();
}
