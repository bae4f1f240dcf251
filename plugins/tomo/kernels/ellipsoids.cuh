// A phantom as a sum of ellipsoids, and its exact line integrals.
#pragma once

namespace tomo {

/// In pixels from the rotation axis and the middle row: x grows with a slice's column, y with its row.
struct Ellipsoid {
  double value;
  double x, y, z;
  double a, b, c;       ///< Semi-axes; c lies along the rotation axis.
  double cosine, sine;  ///< Of the angle from x to a.

  /// The square of the factor by which the section at height `at` is smaller than the middle one.
  __device__ double section(double at) const { return 1 - (at - z) * (at - z) / (c * c); }

  __device__ bool contains(double at_x, double at_y, double at_z) const {
    const double u = ((at_x - x) * cosine + (at_y - y) * sine) / a;
    const double v = ((at_y - y) * cosine - (at_x - x) * sine) / b;
    return u * u + v * v <= section(at_z);
  }
};

/// Adds the line integrals at `Count` detector positions, `first + i * stride` from the axis, to `sums`.
/// A point of a slice projects to `x cos(angle) - y sin(angle)`.
template <int Count>
__device__ inline void project(const Ellipsoid* ellipsoids, int count, double cosine, double sine, double z,
                               double first, int stride, double (&sums)[Count]) {
  for (int e = 0; e < count; ++e) {
    const Ellipsoid body = ellipsoids[e];
    const double section = body.section(z);
    if (section <= 0) continue;
    const double along_a = body.a * (cosine * body.cosine - sine * body.sine);
    const double along_b = body.b * (cosine * body.sine + sine * body.cosine);
    const double reach_squared = along_a * along_a + along_b * along_b;
    const double scale = 2 * body.value * body.a * body.b / reach_squared;
    const double start = first - (body.x * cosine - body.y * sine);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const double distance = start + i * stride;
      const double depth = reach_squared * section - distance * distance;
      if (depth > 0) sums[i] += scale * sqrt(depth);
    }
  }
}

/// A thread's share of a packed (frame, row, column) block: `Count` columns, `Block` apart, of one row.
template <int Block, int Count>
struct RowShare {
  long long frame;
  long long row;
  long long line;  ///< The offset of the row's first column.
  int first;

  __device__ RowShare(long long rows, int columns) {
    const unsigned blocks_per_row = (columns + Block * Count - 1) / (Block * Count);
    const unsigned index = blockIdx.x / blocks_per_row;
    frame = index / static_cast<unsigned>(rows);
    row = index % static_cast<unsigned>(rows);
    line = static_cast<long long>(index) * columns;
    first = static_cast<int>(blockIdx.x % blocks_per_row * Block * Count + threadIdx.x);
  }
  __device__ int column(int i) const { return first + i * Block; }
};

}  // namespace tomo
