// Reads and writes a volume once. For each plane, threads filter columns along y on their way from global to
// shared memory, then quads of four neighbours along x, and add those to the sums along z that they keep in
// registers. The next plane's loads are under way during the last two.
#include "marching.cuh"

constexpr int threads = THREADS;
constexpr int ahead = AHEAD;

constexpr int bands = threads / halo_columns < tile_y ? threads / halo_columns : tile_y;
constexpr int band_rows = (tile_y + bands - 1) / bands;
constexpr int band_reach = band_rows + taps_y - 1;
constexpr int layers = has_term(along_y) ? 2 : 1;  // The second is for the derivative along y.

constexpr int quads_across = tile_x / 4;
constexpr int quad_spacing = threads / quads_across;  // Rows between a thread's quads.
constexpr int quads = tile_y / quad_spacing;

struct Shared {
  alignas(16) Real filtered[2][layers][bands * band_rows][pitch];  // Along y; planes take turns.
  Quad<Result> passing[threads];
  Quad<int> source_rows[bands][(band_reach + 3) / 4];
  int row_bytes;  // Read anew for each plane, it is not widened ahead, and an address is one instruction.
};

/// The part of one column of the tile that a thread filters along y.
struct Band {
  int index;
  int column;
  int source_column;
  bool is_padding;
  Sample samples[band_reach];

  __device__ __forceinline__ void load(const Sample* plane, const Shared& shared) {
    is_padding = pads && (plane == nullptr || source_column < 0);
    if (is_padding) return;
    const char* top = reinterpret_cast<const char*>(plane + source_column);
    const int row_bytes = shared.row_bytes;
#pragma unroll
    for (int first = 0; first < band_reach; first += 4) {
      const Quad<int> rows = shared.source_rows[index][first / 4];
#pragma unroll
      for (int k = 0; k < 4 && first + k < band_reach; ++k) {
        const int row = pads ? max(rows.of[k], 0) : rows.of[k];
        samples[first + k] = *reinterpret_cast<const Sample*>(top + int64_t{row} * row_bytes);
      }
    }
  }

  __device__ __forceinline__ void filter(const Filter<along_y>& weights, Real cval, Shared& shared,
                                         int turn) const {
    Real values[band_reach];
#pragma unroll
    for (int k = 0; k < band_reach; ++k) {
      const bool is_outside = pads && (shared.source_rows[index][k / 4].of[k % 4] < 0 || is_padding);
      values[k] = is_outside ? cval : static_cast<Real>(samples[k]);
    }
#pragma unroll
    for (int layer = 0; layer < layers; ++layer) {
      const int term = layer == 0 ? along_z : along_y;
#pragma unroll
      for (int row = 0; row < band_rows; ++row) {
        Real sum = weights(term, 0) * values[row];
#pragma unroll
        for (int tap = 1; tap < taps_y; ++tap) sum = fma(weights(term, tap), values[row + tap], sum);
        shared.filtered[turn][layer][index * band_rows + row][column] = sum;
      }
    }
  }
};

extern "C" __global__ void __launch_bounds__(threads, RESIDENT)
    filter_marching(const Sample* __restrict__ samples, Result* __restrict__ results, const Box box,
                    const Border border, const Real cval, const __grid_constant__ Weights z_head,
                    const __grid_constant__ Weights z_tail, const __grid_constant__ Weights y_head,
                    const __grid_constant__ Weights y_tail, const __grid_constant__ Weights x_head,
                    const __grid_constant__ Weights x_tail) {
  extern __shared__ Shared memory[];
  Shared& shared = memory[0];
  const Tile tile(box);
  if (tile.planes <= 0) return;
  const int thread = threadIdx.x;

  for (int k = thread; k < bands * band_reach; k += threads) {
    const int band = k / band_reach;
    const int row = k % band_reach;
    shared.source_rows[band][row / 4].of[row % 4] =
        source_of<taps_y>(tile.y + band * band_rows + row, box.y, border);
  }
  if (thread == 0) shared.row_bytes = box.x.size * sizeof(Sample);
  const bool has_band = thread < bands * halo_columns;
  Band band;
  band.index = thread / halo_columns;
  band.column = thread % halo_columns;
  band.source_column = source_of<taps_x>(tile.x + band.column, box.x, border);

  const long long source_plane = static_cast<long long>(box.y.size) * box.x.size;
  const Sample* volume = samples + tile.volume * box.z.size * source_plane;
  const auto load = [&](int step) {
    const int z = source_of<taps_z>(tile.z + step, box.z, border);
    band.load(pads && z < 0 ? nullptr : volume + z * source_plane, shared);
  };

  const int quad_y = thread / quads_across;
  const int quad_x = thread % quads_across * 4;
  const int rows_left = box.y.count - tile.y - quad_y;
  const int columns = box.x.count - tile.x;
  const bool is_aligned = has_aligned_rows(results, box.x.count);
  const long long result_plane = static_cast<long long>(box.y.count) * box.x.count;
  Result* result_row = results + (tile.volume * box.z.count + tile.z) * result_plane +
                       static_cast<long long>(tile.y + quad_y) * box.x.count + tile.x;
  // Each thread prefetches the samples at its quads' places, while those lie within the volume.
  const int first_coming = box.z.first + tile.z - taps_z / 2 + 1 + ahead;
  const Sample* coming = volume + first_coming * source_plane + box.x.first + tile.x + quad_x +
                         static_cast<long long>(box.y.first + tile.y + quad_y) * box.x.size;
  const int steps = tile.planes + taps_z - 1;
  const int prefetching_steps = quad_x < columns ? min(steps - 1 - ahead, box.z.size - first_coming) : 0;

  __syncthreads();
  if (has_band) load(0);
  Sums<along_z> sums[quads];
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    if (has_band) {
      band.filter({y_head, y_tail}, cval, shared, step & 1);
      if (step + 1 < steps) load(step + 1);
    }
    __syncthreads();

    const bool prefetches = ahead > 0 && step >= -first_coming && step < prefetching_steps;
    Quad<Result> finished[quads];
#pragma unroll
    for (int q = 0; q < quads; ++q) {
      if (prefetches && q * quad_spacing < rows_left)
        kiln::prefetch(coming + static_cast<long long>(q * quad_spacing) * box.x.size);
      finished[q] = sums[q].add({z_head, z_tail}, [&](int term) {
        const Real* row = shared.filtered[step & 1][term == along_y][quad_y + q * quad_spacing];
        return filter_quad(row + quad_x, {x_head, x_tail}, term);
      });
    }
    coming += source_plane;
    if (step < taps_z - 1) continue;

#pragma unroll
    for (int q = 0; q < quads; ++q) {
      Result* row = result_row + static_cast<long long>(q * quad_spacing) * box.x.count;
      const int wanted = q * quad_spacing < rows_left ? columns : 0;
      store_quads<quads_across>(row, wanted, finished[q], is_aligned, shared.passing);
    }
    result_row += result_plane;
  }
}
