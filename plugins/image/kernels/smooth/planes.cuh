// Reads and writes a volume once. For each plane of a tile, threads filter bands of columns along y into
// shared memory, then quads along x, and add those to the sums along z. Kernels differ in how the samples
// reach the bands.
#pragma once

#include "marching.cuh"

constexpr int threads = BLOCK;

constexpr int bands = threads / halo_columns < tile_y ? threads / halo_columns : tile_y;
constexpr int band_rows = (tile_y + bands - 1) / bands;
constexpr int band_reach = band_rows + taps_y - 1;
constexpr int layers = has_term(along_y) ? 2 : 1;  // The second is for the derivative along y.

constexpr int quads_across = tile_x / 4;
constexpr int quad_spacing = threads / quads_across;  // Rows between a thread's quads.
constexpr int quads = tile_y / quad_spacing;

struct Exchange {
  alignas(16) Real filtered[2][layers][bands * band_rows][pitch];  // Along y; planes take turns.
  Quad<Result> passing[threads];
};

/// The part of one column of the tile that a thread filters along y. To save a branch, spare threads repeat
/// the work of others.
struct Band {
  int index = min(static_cast<int>(threadIdx.x) / halo_columns, bands - 1);
  int column = threadIdx.x % halo_columns;
};

/// Which of a band's items are the constant.
class Padding {
 public:
  __device__ __forceinline__ Padding(const Box& box, const Tile& tile, Real cval) : cval_(cval) {
    const Band band;
    const int first_row = box.y.first + tile.y + band.index * band_rows - taps_y / 2;
    const int first_plane = box.z.first + tile.z - taps_z / 2;
    const bool has_column = source_of<taps_x>(tile.x + band.column, box.x, Border::constant) >= 0;
    rows_ = {-first_row, has_column ? box.y.size - first_row : 0};
    steps_ = {-first_plane, box.z.size - first_plane};
  }

  __device__ __forceinline__ Real operator()(Sample sample, int step, int row) const {
    const int end = step >= steps_.x && step < steps_.y ? rows_.y : 0;
    return pads && (row < rows_.x || row >= end) ? cval_ : static_cast<Real>(sample);
  }

 private:
  Real cval_;
  int2 rows_;  // Where those inside the image begin and end.
  int2 steps_;
};

struct Filters {
  Filter<along_z> z;
  Filter<along_y> y;
  Filter<along_x> x;
};

/// Between two barriers, a block finishes one plane and begins the next. For that one it calls
/// `source.before_barrier()`, `source.after_barrier()`, and then `source.read` for a band's samples.
template <bool Aligned, class Source>
__device__ __forceinline__ void march(Source& source, Result* results, const Box& box, const Tile& tile,
                                      Real cval, const Filters& filters, Exchange& exchange) {
  // What the first and the last round do in vain reaches no result. Only a short march is worth a branch.
  constexpr bool is_long = taps_z > 1;
  const Band band;
  const Padding padding(box, tile, cval);
  const int quad_y = threadIdx.x / quads_across;
  const int quad_x = threadIdx.x % quads_across * 4;
  const long long result_plane = static_cast<long long>(box.y.count) * box.x.count;
  QuadWriter<quads_across, Aligned> writers[quads];
#pragma unroll
  for (int q = 0; q < quads; ++q) {
    const int y = tile.y + quad_y + q * quad_spacing;
    const long long row = (tile.volume * box.z.count + tile.z - (is_long ? taps_z : 0)) * box.y.count + y;
    writers[q] = {results + row * box.x.count + tile.x, y < box.y.count ? box.x.count - tile.x : 0};
  }
  Sums<along_z> sums[quads];
#pragma unroll 1
  for (int step = 0; step <= tile.steps(); ++step) {
    source.before_barrier();
    __syncthreads();
    source.after_barrier();
#pragma unroll
    for (int q = 0; q < quads; ++q) {
      if (!is_long && step == 0) continue;
      const Quad<Result> finished = sums[q].add(filters.z, [&](int term) {
        const Real* row = exchange.filtered[~step & 1][term == along_y][quad_y + q * quad_spacing];
        return filter_quad(row + quad_x, filters.x, term);
      });
      writers[q].put(finished, step >= taps_z, result_plane, exchange.passing);
    }
    if (!is_long && step == tile.steps()) break;

    Sample samples[band_reach];
    source.read(samples);
    Real values[band_reach];
#pragma unroll
    for (int row = 0; row < band_reach; ++row) values[row] = padding(samples[row], step, row);
#pragma unroll
    for (int layer = 0; layer < layers; ++layer) {
      const int term = layer == 0 ? along_z : along_y;
#pragma unroll
      for (int row = 0; row < band_rows; ++row) {
        Real sum = filters.y(term, 0) * values[row];
#pragma unroll
        for (int tap = 1; tap < taps_y; ++tap) sum = fma(filters.y(term, tap), values[row + tap], sum);
        exchange.filtered[step & 1][layer][band.index * band_rows + row][band.column] = sum;
      }
    }
  }
}
