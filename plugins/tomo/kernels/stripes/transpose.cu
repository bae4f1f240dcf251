// Between sinograms as (angle, row, column) and columns as (row, column, angle), through a tile in shared
// memory.
#include "common.cuh"

using namespace tomo::stripes;

constexpr int threads = TILE_THREADS;
constexpr int tile_columns = TILE_COLUMNS;
constexpr int tile_angles = TILE_ANGLES;

struct Cell {
  int column;  ///< In the sinogram.
  int angle;
  float& value;  ///< In the tile.
  bool is_inside;
};

/// Calls `visit` for the thread's cells. One beyond the sinogram's edge has the coordinates of the nearest
/// inside, so that loads need no branch.
template <bool AlongAngles, int Unrolled = 8, class Visit>
__device__ __forceinline__ void for_cells(const Batch& batch, float* tile, Visit visit) {
#pragma unroll Unrolled
  for (int turn = 0; turn < tile_columns * tile_angles / threads; ++turn) {
    const unsigned i = turn * threads + threadIdx.x;
    const int x = AlongAngles ? i / tile_angles : i % tile_columns;
    const int y = AlongAngles ? i % tile_angles : i / tile_columns;
    const int column = blockIdx.x * tile_columns + x;
    const int angle = blockIdx.y * tile_angles + y;
    visit(Cell{min(column, batch.columns - 1), min(angle, batch.angles - 1), tile[y * (tile_columns + 1) + x],
               column < batch.columns && angle < batch.angles});
  }
}

__device__ inline float mended(const float* line, int column, int columns, Sources sources) {
  const float left = tomo::repaired(line, sources.left, columns);
  if (sources.left == sources.right) return left;
  const float share =
      static_cast<float>(column - sources.left) / static_cast<float>(sources.right - sources.left);
  return fmaf(share, tomo::repaired(line, sources.right, columns) - left, left);
}

/// Also repairs samples that are not finite and, with `sources`, dead columns.
extern "C" __global__ void __launch_bounds__(threads)
    stripes_gather(const Batch batch, const float* __restrict__ sinograms,
                   const Sources* __restrict__ sources, float* __restrict__ columns,
                   unsigned long long* counters) {
  __shared__ float tile[tile_angles * (tile_columns + 1)];
  const int row = blockIdx.z;
  const auto sources_of = [&](int column) {
    return sources ? sources[static_cast<long long>(row) * batch.columns + column] : Sources{column, column};
  };

  bool is_flawed = false;
  for_cells<false>(batch, tile, [&](const Cell cell) {
    const float value = line_of(sinograms, batch, row, cell.angle)[cell.column];
    is_flawed |= !tomo::usable(value) | (sources_of(cell.column).left != cell.column);
    cell.value = value;
  });
  if (is_flawed) {
    int non_finite = 0;
    for_cells<false, 1>(batch, tile, [&](const Cell cell) {
      non_finite += cell.is_inside && !tomo::usable(cell.value);
      cell.value = mended(line_of(sinograms, batch, row, cell.angle), cell.column, batch.columns,
                          sources_of(cell.column));
    });
    if (is_counted(batch, row)) tomo::tally(counters + non_finite_samples, non_finite);
  }
  meet<threads>();
  for_cells<true>(batch, tile, [&](const Cell cell) {
    if (cell.is_inside) columns[column_start(batch, row, cell.column) + cell.angle] = cell.value;
  });
}

/// With `ranks`, it also undoes the sort.
extern "C" __global__ void __launch_bounds__(threads)
    stripes_scatter(const Batch batch, const float* __restrict__ columns, const int* __restrict__ ranks,
                    float* __restrict__ sinograms) {
  __shared__ float tile[tile_angles * (tile_columns + 1)];
  const int row = blockIdx.z;
  for_cells<true>(batch, tile, [&](const Cell cell) {
    const long long start = column_start(batch, row, cell.column);
    cell.value = columns[start + (ranks ? ranks[start + cell.angle] : cell.angle)];
  });
  meet<threads>();
  for_cells<false>(batch, tile, [&](const Cell cell) {
    if (cell.is_inside) line_of(sinograms, batch, row, cell.angle)[cell.column] = cell.value;
  });
}
