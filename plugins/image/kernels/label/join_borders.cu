// Joins the runs that touch across the borders of tiles.
#include "contacts.cuh"

using namespace image::label;

struct Borders {
  Forest forest;
  TileShape shape;
  const Chunk& chunk;

  __device__ bool takes(Place one, Place other) const { return !share_a_tile(one, other, shape); }
  __device__ unsigned index(Place place) const { return word_at(chunk, place); }
};

extern "C" __global__ void __launch_bounds__(BLOCK)
    join_borders(const IMAGE_T* image, const __grid_constant__ Chunk chunk, TileShape shape) {
  const int word = thread_in_grid();
  if (word >= static_cast<int>(chunk.all_words)) return;
  const int row = word / chunk.row_words;
  const Place place{word % chunk.row_words, row % chunk.rows, row / chunk.rows};
  const Borders borders{forest_of(chunk), shape, chunk};
  Contacts<Borders>(image, chunk, borders, place).unite_all();
}
