// For a CPU: one thread takes a tile, and filters it along z, y and x in loops over rows that vectorise.
#include "tiles.cuh"

constexpr int pitch = (halo_columns + 15) / 16 * 16 | 16;  // An odd number of cache lines.

struct Staging {
  Real deep[halo_rows][pitch];                     // Rows of the tile and its halo, filtered along z.
  Real totals[derived != 0 ? tile_y : 1][tile_x];  // Of the terms so far.
};

/// Tap `t` of sum `i` is `row_of(t)[i]`.
template <image::Axis axis, class Rows>
__device__ __forceinline__ void weigh(Real* __restrict__ sums, int count, const Filter<axis>& filter,
                                      int term, Rows row_of) {
  constexpr int taps = Filter<axis>::taps;
  Real weights[taps];
  decltype(row_of(0)) rows[taps];
  for (int tap = 0; tap < taps; ++tap) {
    weights[tap] = filter(term, tap);
    rows[tap] = row_of(tap);
  }
  for (int i = 0; i < count; ++i) {
    Real sum = weights[0] * static_cast<Real>(rows[0][i]);
#pragma GCC unroll 64
    for (int tap = 1; tap < taps; ++tap) sum = fma(weights[tap], static_cast<Real>(rows[tap][i]), sum);
    sums[i] = sum;
  }
}

extern "C" __global__ void filter_serial(const Sample* samples, Result* results, const Box box,
                                         const Border border, const Real cval, const Weights z_plain,
                                         const Weights z_other, const Weights y_plain, const Weights y_other,
                                         const Weights x_plain, const Weights x_other) {
  extern __shared__ Staging memory[];
  Staging& staging = memory[0];
  const Tile tile(box);
  const int rows = min(tile_y, box.y.count - tile.y);
  const int columns = min(tile_x, box.x.count - tile.x);
  const int reach = columns + taps_x - 1;
  const int left = box.x.first + tile.x - taps_x / 2;
  const int inside_begin = max(0, -left);
  const int inside_end = min(reach, box.x.size - left);
  const Filter<along_z> z_weights{z_plain, z_other};
  // Padding is left out of the sums along z, as it may not fit a sample's type.
  static const Sample zeros[halo_columns] = {};
  int source_columns[halo_columns];
  for (int i = 0; i < reach; ++i) source_columns[i] = source_of<taps_x>(tile.x + i, box.x, border);

  const auto filter_along_z = [&](int z, int term) {
    int planes[taps_z];
    Real padding = 0;
    for (int tap = 0; tap < taps_z; ++tap) {
      planes[tap] = source_of<taps_z>(z + tap, box.z, border);
      if (planes[tap] < 0) padding += z_weights(term, tap) * cval;
    }
    for (int row = 0; row < rows + taps_y - 1; ++row) {
      Real* sums = staging.deep[row];
      const int y = source_of<taps_y>(tile.y + row, box.y, border);
      const auto filter_run = [&](int first, int count) {
        const int x = source_columns[first];
        const bool is_outside = pads && (y < 0 || x < 0);
        if (!is_outside) {
          weigh(sums + first, count, z_weights, term, [&](int tap) {
            const long long plane = tile.volume * box.z.size + planes[tap];
            return pads && planes[tap] < 0 ? zeros : samples + (plane * box.y.size + y) * box.x.size + x;
          });
        }
        for (int i = first; pads && i < first + count; ++i) sums[i] = is_outside ? cval : sums[i] + padding;
      };
      filter_run(inside_begin, inside_end - inside_begin);
      for (int k = 0; k < inside_begin + reach - inside_end; ++k) {
        const int i = k < inside_begin ? k : k - inside_begin + inside_end;
        const int twin = source_columns[i] - left;
        if (twin >= inside_begin && twin < inside_end) {
          sums[i] = sums[twin];
        } else {
          filter_run(i, 1);
        }
      }
    }
  };

  for (int z = tile.z; z < tile.z + tile.planes; ++z) {
    if (derived != 0) memset(staging.totals, 0, rows * sizeof staging.totals[0]);
#pragma GCC unroll 1
    for (int term = 0; term < 3; ++term) {
      if (!has_term(term)) continue;
      filter_along_z(z, term);
      for (int row = 0; row < rows; ++row) {
        Real flat[halo_columns];
        Real finished[tile_x];
        weigh<along_y>(flat, reach, {y_plain, y_other}, term,
                       [&](int tap) { return &staging.deep[row + tap][0]; });
        weigh<along_x>(finished, columns, {x_plain, x_other}, term, [&](int tap) { return flat + tap; });
        if constexpr (derived != 0) {
          Real* totals = staging.totals[row];
          for (int i = 0; i < columns; ++i)
            totals[i] += is_magnitude ? finished[i] * finished[i] : finished[i];
          if (derived >> term > 1) continue;
          for (int i = 0; i < columns; ++i) finished[i] = is_magnitude ? sqrt(totals[i]) : totals[i];
        }
        Result* to =
            results + ((tile.volume * box.z.count + z) * box.y.count + tile.y + row) * box.x.count + tile.x;
        for (int i = 0; i < columns; ++i) to[i] = kiln::convert<Result>(finished[i]);
      }
    }
  }
}
