// How the solvers' kernels walk over a slice. Grids are (slices, blocks_per_slice).
#pragma once

#include <kiln/device/lane_group.cuh>
#include <kiln/device/quick.cuh>

#include "../samples.cuh"
#include "field.cuh"

namespace tomo {

constexpr int block = SWEEP_THREADS;
using Warp = kiln::LaneGroup<block == 1 ? 1 : 32, true>;

/// This block's slice of a field.
class Plane {
 public:
  __device__ explicit Plane(const Field& field)
      : data_(field.data +
              (field.chosen != nullptr ? field.chosen[blockIdx.x] : blockIdx.x) * field.per_slice),
        per_line_(field.per_line) {}

  __device__ float* line(int index) const { return data_ + index * per_line_; }
  __device__ float& operator()(int index, int column) const { return line(index)[column]; }

 private:
  float* data_;
  long long per_line_;
};

__device__ inline float clamp(float value, Bounds bounds) {
  return kiln::smaller(kiln::larger(value, bounds.minimum), bounds.maximum);
}

template <int Lines, class Read, class Write>
__device__ __forceinline__ void visit_lines(const Sweep& sweep, int first, const Read& read,
                                            const Write& write) {
  for (int column = threadIdx.x; column < sweep.columns; column += block) {
    decltype(read(0, 0)) values[Lines];
#pragma unroll
    for (int i = 0; i < Lines; ++i) values[i] = read(first + i, column);
#pragma unroll
    for (int i = 0; i < Lines; ++i) write(first + i, column, values[i]);
  }
}

/// Calls `write(line, column, read(line, column))` for the block's samples. Several reads come before their
/// writes, so that a GPU waits for them together.
template <class Read, class Write>
__device__ __forceinline__ void visit(const Sweep& sweep, const Read& read, const Write& write) {
  constexpr int at_once = block == 1 ? 1 : 4;
  int line = blockIdx.y * at_once;
  for (; line + at_once <= sweep.lines; line += blocks_per_slice * at_once)
    visit_lines<at_once>(sweep, line, read, write);
  for (; line < sweep.lines; ++line) visit_lines<1>(sweep, line, read, write);
}

/// Floats that are not negative order as integers.
__device__ inline void leave_peak(const Sweep& sweep, float peak) {
  if (sweep.peaks == nullptr) return;
  const int bits = Warp::greatest(__float_as_int(peak));
  if (Warp::lane() == 0) atomicMax(reinterpret_cast<int*>(sweep.peaks) + blockIdx.x, bits);
}

/// Sets each sample of `out` to `value(line, column)`.
template <class Value>
__device__ __forceinline__ void assign(const Sweep& sweep, const Plane& out, const Value& value) {
  float peak = 0;
  visit(sweep, value, [&](int line, int column, float result) {
    out(line, column) = result;
    peak = kiln::larger(peak, fabsf(result));
  });
  leave_peak(sweep, peak);
}

/// Adds up the block's totals in a fixed order. They are doubles, so that squares of any float fit.
template <int Count>
__device__ inline void leave_totals(const Sweep& sweep, const double (&totals)[Count]) {
  constexpr int warps = (block + 31) / 32;
  __shared__ double of_warp[warps][Count];
  for (int i = 0; i < Count; ++i) {
    const double sum = Warp::sum(totals[i]);
    if (Warp::lane() == 0) of_warp[threadIdx.x / 32][i] = sum;
  }
  if constexpr (warps > 1) __syncthreads();
  for (int i = threadIdx.x; i < Count; i += block) {
    double sum = 0;
    for (const auto& warp : of_warp) sum += warp[i];
    sweep.totals[(static_cast<long long>(blockIdx.x) * blocks_per_slice + blockIdx.y) * Count + i] = sum;
  }
}

}  // namespace tomo
