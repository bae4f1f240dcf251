// For the CPU: one thread sums a whole tile, with the slices of a group as its vector lanes.
#include "common.cuh"

using namespace tomo;

constexpr int slices = SLICE_BLOCK;
constexpr int tile = TILE;

extern "C" __global__ void backproject(Batch batch) {
  const int group = blockIdx.z;
  const int x0 = blockIdx.x * tile;
  const int y0 = blockIdx.y * tile;
  if (is_masked(batch, x0, y0, tile, tile)) return;
  const long long line_length = static_cast<long long>(batch.bins) * slices;
  const float* line = static_cast<const float*>(batch.staged) + line_length * group * batch.projection_count;

  float sums[tile][tile][slices] = {};
  for (int projection = 0; projection < batch.projection_count; ++projection, line += line_length) {
    if (batch.projections[projection].source < 0) break;
    const Footprint footprint(batch, group, projection, x0, y0, tile, tile);
    const float* __restrict__ bins = line + static_cast<long long>(footprint.first) * slices;
    for (int y = 0; y < tile; ++y) {
      int below[tile];
      float fractions[tile];
      for (int x = 0; x < tile; ++x) {
        const float position = footprint.at(x, y);
        below[x] = static_cast<int>(position);
        fractions[x] = position - static_cast<float>(below[x]);
      }
      for (int x = 0; x < tile; ++x) {
        const float* pair = bins + below[x] * slices;
        for (int s = 0; s < slices; ++s)
          sums[y][x][s] += pair[s] + fractions[x] * (pair[slices + s] - pair[s]);
      }
    }
  }

  for (int s = 0; s < slices; ++s) {
    const SliceWriter<Storage::float32> writer(batch, group * slices + s);
    for (int y = 0; y < tile; ++y) {
      for (int x = 0; x < tile; ++x) writer.write(x0 + x, y0 + y, sums[y][x][s]);
    }
  }
}
