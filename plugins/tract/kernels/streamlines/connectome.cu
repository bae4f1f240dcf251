// Adds each streamline to the edge between the nodes at its two ends. A group of lanes takes as many
// streamlines as it has lanes: it measures them together, and then each lane assigns the ends of one.
#include "streamline.cuh"

using namespace tract;

/// The node of the labelled voxel whose centre is nearest to the point, within the radius.
__device__ inline int search_node(const NodeImage& image, float3 point) {
  float at[3];
  int low[3];
  int high[3];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const float* row = image.map.rows + 4 * axis;
    at[axis] = fmaf(row[0], point.x, fmaf(row[1], point.y, fmaf(row[2], point.z, row[3])));
    low[axis] = max(__float2int_ru(at[axis] - image.reach[axis]), 0);
    high[axis] = min(__float2int_rd(at[axis] + image.reach[axis]), image.map.shape[axis] - 1);
  }
  int found = 0;
  float nearest = image.radius * image.radius;
  for (int i = low[0]; i <= high[0]; ++i) {
    for (int j = low[1]; j <= high[1]; ++j) {
      const long long line = (static_cast<long long>(i) * image.map.shape[1] + j) * image.map.shape[2];
      for (int k = low[2]; k <= high[2]; ++k) {
        const int node = __ldg(image.nodes + line + k);
        if (node == 0) continue;
        const auto along = [&](int c) {
          return fmaf(i - at[0], image.axes[0][c],
                      fmaf(j - at[1], image.axes[1][c], (k - at[2]) * image.axes[2][c]));
        };
        const float distance = squared_norm(make_float3(along(0), along(1), along(2)));
        if (distance > nearest) continue;
        nearest = distance;
        found = node;
      }
    }
  }
  return found;
}

__device__ inline int node_at(const NodeImage& image, float3 point) {
  const long long voxel = nearest_voxel(image.map, point.x, point.y, point.z);
  const int node = voxel < 0 ? 0 : __ldg(image.nodes + voxel);
  return node == 0 && image.radius > 0 ? search_node(image, point) : node;
}

// Node 0 takes the ends that are in no other.
extern "C" __global__ void __launch_bounds__(BLOCK)
    add_edges(const float* points, const long long* offsets, long long count, NodeImage image,
              int with_lengths, Edge* edges) {
  const long long first = Group::index() * lanes;
  unsigned long long own_length = 0;
  for (int lane = 0; with_lengths && lane < lanes && first + lane < count; ++lane) {
    const unsigned long long length = length_of(Streamline(points, offsets, first + lane));
    if (lane == Group::lane()) own_length = length;
  }
  if (first + Group::lane() >= count) return;

  const Streamline streamline(points, offsets, first + Group::lane());
  const int start = streamline.size > 0 ? node_at(image, streamline[0]) : 0;
  const int end = streamline.size > 0 ? node_at(image, streamline[streamline.size - 1]) : 0;
  const long long larger = max(start, end);
  Edge& edge = edges[larger * (larger + 1) / 2 + min(start, end)];
  atomicAdd(&edge.streamlines, 1ULL);
  if (with_lengths && start != 0 && end != 0) atomicAdd(&edge.length, own_length);
}
