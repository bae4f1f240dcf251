// Reads and writes a volume once. For each plane of a tile, threads filter bands of columns along y into
// shared memory, then quads along x, and add those to the sums along z. Kernels differ in how the samples
// reach the bands.
#pragma once

#include "marching.cuh"

constexpr int threads = THREADS;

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

/// The part of one column of the tile that a thread filters along y.
struct Band {
  int index = threadIdx.x / halo_columns;
  int column = threadIdx.x % halo_columns;

  [[nodiscard]] __device__ __forceinline__ bool exists() const { return index < bands; }
};

/// `source.read` gives a band's values in a step's plane. The barrier that follows lies between the calls of
/// `source.before_barrier` and `source.after_barrier`.
template <class Source>
__device__ __forceinline__ void march(Source& source, Result* results, const Box& box, const Tile& tile,
                                      const Filter<along_z>& z_weights, const Filter<along_y>& y_weights,
                                      const Filter<along_x>& x_weights, Exchange& exchange) {
  const Band band;
  const int quad_y = threadIdx.x / quads_across;
  const int quad_x = threadIdx.x % quads_across * 4;
  const int rows_left = box.y.count - tile.y - quad_y;
  const int columns = box.x.count - tile.x;
  const bool is_aligned = has_aligned_rows(results, box.x.count);
  const long long result_plane = static_cast<long long>(box.y.count) * box.x.count;
  Result* result_row = results + (tile.volume * box.z.count + tile.z) * result_plane +
                       static_cast<long long>(tile.y + quad_y) * box.x.count + tile.x;

  Sums<along_z> sums[quads];
#pragma unroll 1
  for (int step = 0; step < tile.steps(); ++step) {
    auto& filtered = exchange.filtered[step & 1];
    if (band.exists()) {
      Real values[band_reach];
      source.read(step, values);
#pragma unroll
      for (int layer = 0; layer < layers; ++layer) {
        const int term = layer == 0 ? along_z : along_y;
#pragma unroll
        for (int row = 0; row < band_rows; ++row) {
          Real sum = y_weights(term, 0) * values[row];
#pragma unroll
          for (int tap = 1; tap < taps_y; ++tap) sum = fma(y_weights(term, tap), values[row + tap], sum);
          filtered[layer][band.index * band_rows + row][band.column] = sum;
        }
      }
    }
    source.before_barrier(step);
    __syncthreads();
    source.after_barrier(step);

    Quad<Result> finished[quads];
#pragma unroll
    for (int q = 0; q < quads; ++q) {
      finished[q] = sums[q].add(z_weights, [&](int term) {
        return filter_quad(&filtered[term == along_y][quad_y + q * quad_spacing][quad_x], x_weights, term);
      });
    }
    if (step < taps_z - 1) continue;

    const auto store = [&](bool in_quads) {
#pragma unroll
      for (int q = 0; q < quads; ++q) {
        Result* row = result_row + static_cast<long long>(q * quad_spacing) * box.x.count;
        const int wanted = q * quad_spacing < rows_left ? columns : 0;
        store_quads<quads_across>(row, wanted, finished[q], in_quads, exchange.passing);
      }
    };
    is_aligned ? store(true) : store(false);
    result_row += result_plane;
  }
}
