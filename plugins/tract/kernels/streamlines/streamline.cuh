// One streamline of a slab, and the lanes that read it together: lane i takes points i, i + LANES and so on,
// so that their loads coalesce.
#pragma once

#include <kiln/device/lane_group.cuh>

#include "records.cuh"

namespace tract {

constexpr int lanes = LANES;
using Group = kiln::LaneGroup<lanes>;

struct Streamline {
  const float* coordinates;
  int size;

  __device__ Streamline(const float* points, const long long* offsets, long long index)
      : coordinates(points + 3 * offsets[index]),
        size(static_cast<int>(offsets[index + 1] - offsets[index])) {}

  __device__ float3 operator[](long long i) const {
    return make_float3(__ldg(coordinates + 3 * i), __ldg(coordinates + 3 * i + 1),
                       __ldg(coordinates + 3 * i + 2));
  }

  /// From point `i` to the next.
  __device__ float3 segment(int i) const {
    const float3 from = (*this)[i];
    const float3 to = (*this)[i + 1];
    return make_float3(to.x - from.x, to.y - from.y, to.z - from.z);
  }

  __device__ long long voxel(const GridMap& map, int i) const {
    const float3 point = (*this)[i];
    return nearest_voxel(map, point.x, point.y, point.z);
  }
};

/// With explicit roundings, so that every variant on either back end gets the same bits.
__device__ inline float squared_norm(float3 v) { return fmaf(v.x, v.x, fmaf(v.y, v.y, v.z * v.z)); }

/// In length units. The whole group calls it.
__device__ inline unsigned long long length_of(const Streamline& streamline) {
  constexpr float longest_segment_mm = 1e6f;
  unsigned long long length = 0;
  for (int i = Group::lane(); i + 1 < streamline.size; i += lanes) {
    const float mm = sqrtf(squared_norm(streamline.segment(i)));
    length +=
        static_cast<long long>((mm < longest_segment_mm ? mm : longest_segment_mm) * length_units_per_mm);
  }
  return Group::sum(length);
}

}  // namespace tract
