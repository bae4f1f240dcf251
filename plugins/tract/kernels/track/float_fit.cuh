// From signals to an ODF in single precision, by a group of lanes with room of its own in shared memory.
#pragma once

#include <kiln/device/lane_group.cuh>

#include "position.cuh"
#include "signal.cuh"

namespace tract::track {

template <int Lanes>
struct alignas(16) FloatFit {
  using Group = kiln::LaneGroup<Lanes>;

  /// The record and the signals are used up before the ODF is written.
  union {
    struct {
      float signals[terms * padded_directions + 4];
      float record[record_size];
    } input;
    float odf[slots];
  };
  float harmonics[padded_coefficients + 4];

  /// Interpolates `Count` elements of each voxel into `to`. Voxels are `Pitch` elements apart.
  template <int Count, int Pitch, class Element>
  __device__ static void interpolate(const Element* voxels, const int (&shape)[3], Position at,
                                     float* __restrict__ to) {
    const Cell cell(at, shape);
    const Element* corners[8];
    float weights[8];
#pragma unroll
    for (int corner = 0; corner < 8; ++corner) {
      corners[corner] = voxels + static_cast<size_t>(cell.voxel + Cell::offset(corner, shape)) * Pitch;
      weights[corner] = cell.weight(corner);
    }
#pragma unroll 2
    for (int i = Group::lane(); i < Count; i += Lanes) {
      float sum = 0.0f;
#pragma unroll
      for (int corner = 0; corner < 8; ++corner)
        sum += weights[corner] * static_cast<float>(corners[corner][i]);
      to[i] = sum;
    }
    Group::sync();
  }

  template <int Rows, int Columns>
  __device__ static void multiply(const float* __restrict__ vector, const float* __restrict__ matrix,
                                  float* __restrict__ product) {
    constexpr int width = column_multiple / Lanes;
#pragma unroll 1
    for (int first = Group::lane() * width; first < Columns; first += column_multiple) {
      float sums[width] = {};
#pragma unroll 8
      for (int row = 0; row < Rows; ++row) {
        const auto* entries =
            static_cast<const float*>(__builtin_assume_aligned(matrix + row * Columns + first, 4 * width));
#pragma unroll
        for (int i = 0; i < width; ++i) sums[i] += vector[row] * entries[i];
      }
#pragma unroll
      for (int i = 0; i < width; ++i) product[first + i] = sums[i];
    }
    Group::sync();
  }

  /// From `input.signals`, which is finite in its padding, to `odf`.
  __device__ void fit(float b0, float min_signal, const Tables& tables) {
    const SignalTerms terms_of(b0, min_signal);
    for (int i = Group::lane(); i < padded_directions; i += Lanes) {
      float values[terms];
      terms_of(input.signals[i], values);
#pragma unroll
      for (int term = 0; term < terms; ++term) input.signals[term * padded_directions + i] = values[term];
    }
    Group::sync();
    multiply<terms * padded_directions, padded_coefficients>(input.signals, tables.analysis, harmonics);
    sample(tables);
  }

  /// From `harmonics` to `odf`.
  __device__ void sample(const Tables& tables) {
    multiply<coefficients, slots>(harmonics, tables.sampling, odf);
  }
};

/// This thread's group's, in a launch with as much dynamic shared memory as its groups need.
template <int Lanes>
__device__ FloatFit<Lanes>& own_float_fit() {
  extern __shared__ float4 fits[];
  return reinterpret_cast<FloatFit<Lanes>*>(fits)[threadIdx.x / Lanes];
}

}  // namespace tract::track
