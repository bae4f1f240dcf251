// Steps, and the voxels around a position.
#pragma once

#include "records.cuh"

namespace tract::track {

__device__ __forceinline__ Position operator+(Position a, Position b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

__device__ __forceinline__ float4 vector_in(const float* vectors, int slot) {
  return reinterpret_cast<const float4*>(vectors)[slot];
}

__device__ __forceinline__ float dot(float4 a, float4 b) { return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z)); }

__device__ __forceinline__ Position step_along(int heading, const float* vectors, const Rules& rules) {
  const float4 vector = vector_in(vectors, heading / 2);
  const float sign = heading % 2 == 0 ? 1.0f : -1.0f;
  return {__float2int_rn(vector.x * sign * rules.step[0]), __float2int_rn(vector.y * sign * rules.step[1]),
          __float2int_rn(vector.z * sign * rules.step[2])};
}

__device__ __forceinline__ bool is_inside(int coordinate, int size) {
  return static_cast<unsigned>(coordinate + Position::one / 2) < static_cast<unsigned>(size * Position::one);
}

__device__ __forceinline__ bool is_inside(Position at, const int (&shape)[3]) {
  return is_inside(at.x, shape[0]) && is_inside(at.y, shape[1]) && is_inside(at.z, shape[2]);
}

/// Of a position inside the image.
__device__ inline int district_of(Position at, int shift) {
  const int coordinates[3] = {at.x, at.y, at.z};
  int district = 0;
  for (int bit = Starts::district_bits - 1; bit >= 0; --bit) {
    for (const int coordinate : coordinates)
      district = 2 * district + (max(coordinate, 0) >> (shift + bit) & 1);
  }
  return district;
}

/// The eight voxels that a trilinear interpolation blends. In the outer half voxel, the border's value holds.
struct Cell {
  unsigned voxel = 0;  ///< That of the lowest corner.
  float fraction[3];

  __device__ Cell(Position at, const int (&shape)[3]) {
    const int coordinates[3] = {at.x, at.y, at.z};
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const int clamped = min(max(coordinates[axis], 0), (shape[axis] - 1) * Position::one);
      const int low = min(clamped >> Position::fraction_bits, max(shape[axis] - 2, 0));
      voxel = voxel * shape[axis] + low;
      fraction[axis] = static_cast<float>(clamped - low * Position::one) * (1.0f / Position::one);
    }
  }

  __device__ Cell(const float (&coordinates)[3], const int (&shape)[3]) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const float clamped = fminf(fmaxf(coordinates[axis], 0.0f), static_cast<float>(shape[axis] - 1));
      const int low = min(static_cast<int>(clamped), max(shape[axis] - 2, 0));
      voxel = voxel * shape[axis] + low;
      fraction[axis] = clamped - static_cast<float>(low);
    }
  }

  /// A corner has a bit for each axis; the lowest is that of z.
  __device__ float weight(int corner) const {
    return (corner & 4 ? fraction[0] : 1.0f - fraction[0]) * (corner & 2 ? fraction[1] : 1.0f - fraction[1]) *
           (corner & 1 ? fraction[2] : 1.0f - fraction[2]);
  }

  /// In voxels from the lowest corner.
  __device__ static unsigned offset(int corner, const int (&shape)[3]) {
    return (corner & 4 && shape[0] > 1 ? shape[1] * shape[2] : 0) +
           (corner & 2 && shape[1] > 1 ? shape[2] : 0) + (corner & 1 && shape[2] > 1 ? 1 : 0);
  }
};

/// Whether the interpolated map is above its threshold. It is not where it is NaN, or off its grid.
template <class Element>
__device__ __forceinline__ bool may_continue(const StopMap& stop, Position at) {
  if (stop.values == nullptr) return true;
  float coordinates[3];
  bool is_on_grid = true;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const float* row = stop.map.rows + 4 * axis;
    coordinates[axis] =
        fmaf(row[0], static_cast<float>(at.x),
             fmaf(row[1], static_cast<float>(at.y), fmaf(row[2], static_cast<float>(at.z), row[3])));
    is_on_grid &= coordinates[axis] >= -0.5f && coordinates[axis] <= stop.map.shape[axis] - 0.5f;
  }
  const Cell cell(coordinates, stop.map.shape);
  float values[8];
#pragma unroll
  for (int corner = 0; corner < 8; ++corner) {
    values[corner] = static_cast<float>(
        static_cast<const Element*>(stop.values)[cell.voxel + Cell::offset(corner, stop.map.shape)]);
  }
  // As differences, so that a map that is constant gives exactly that constant.
#pragma unroll
  for (int axis = 0, half = 4; axis < 3; ++axis, half /= 2) {
#pragma unroll
    for (int i = 0; i < half; ++i)
      values[i] = fmaf(cell.fraction[axis], values[i + half] - values[i], values[i]);
  }
  return is_on_grid && values[0] > stop.threshold;
}

}  // namespace tract::track
