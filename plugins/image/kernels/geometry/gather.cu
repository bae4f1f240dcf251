// Along each axis, element i of the result is element `start + step * i` of the image or of its border.
#include <kiln/device/convert.cuh>

#include "../border.cuh"
#include "packed.cuh"
#include "per_axis.cuh"

using Element = ELEMENT;
constexpr int rank = RANK;
constexpr int last = rank - 1;
constexpr int width = BYTES / sizeof(Element);
constexpr int groups = PPT;
using Group = image::Packed<Element, width>;

struct Source {
  const Element* data;
  const image::PerAxis &sizes, &starts, &steps, &extents, &strides;
  int64_t origin;  // Where the whole image's first element would be, from `data`.
  image::Border border;
  Element constant;

  __device__ int64_t index(int axis, int64_t i) const { return starts.of[axis] + steps.of[axis] * i; }
  __device__ int64_t within(int axis, int64_t i) const {
    return image::index_within<int64_t>(index(axis, i), extents.of[axis], border);
  }
};

/// A row of the result, which is inside the image or else all constant.
struct Row {
  int64_t offset;
  bool is_inside = true;

  __device__ Row(const Source& source, uint64_t row) : offset(source.origin) {
#pragma unroll
    for (int axis = last - 1; axis >= 0; --axis) {
      const int64_t index =
          source.within(axis, axis == 0 ? row : image::split_off(row, source.sizes.of[axis]));
      is_inside = is_inside && index >= 0;
      offset += index * source.strides.of[axis];
    }
  }
};

__device__ void gather_singly(const Source& source, uint64_t row, int64_t column, Element* result,
                              int count) {
  while (count > 0) {
    const Row from(source, row++);
#pragma unroll 1
    for (; column < source.sizes.of[last] && count > 0; ++column, --count) {
      const int64_t index = source.within(last, column);
      *result++ = from.is_inside && index >= 0 ? source.data[from.offset + index * source.strides.of[last]]
                                               : source.constant;
    }
    column = 0;
  }
}

// False where the group is not within one row of the result and of the image.
__device__ __forceinline__ bool load_group(const Source& source, uint64_t row, int64_t column, Group& group) {
  const int64_t first = source.index(last, column);
  const int64_t final = source.index(last, column + width - 1);
  if (column + width > source.sizes.of[last] || min(first, final) < 0 ||
      max(first, final) >= source.extents.of[last])
    return false;
  const Row from(source, row);
  const Element* start = source.data + (from.offset + first * source.strides.of[last]);
  const int64_t stride = source.steps.of[last] * source.strides.of[last];
  if (!from.is_inside) {
#pragma unroll
    for (int i = 0; i < width; ++i) group.values[i] = source.constant;
  } else if (stride == 1 && Group::can_start_at(start)) {
    group = Group::load(start);
  } else {
#pragma unroll
    for (int i = 0; i < width; ++i) group.values[i] = start[i * stride];
  }
  return true;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    gather(const Element* __restrict__ data, Element* __restrict__ result, int64_t count,
           const __grid_constant__ image::PerAxis sizes, const __grid_constant__ image::PerAxis starts,
           const __grid_constant__ image::PerAxis steps, const __grid_constant__ image::PerAxis extents,
           const __grid_constant__ image::PerAxis strides, int64_t origin, image::Border border,
           double cval) {
  const Source source{
      data, sizes, starts, steps, extents, strides, origin, border, kiln::convert<Element>(cval)};
  const auto first_of = [](int index) {
    return ((int64_t{blockIdx.x} * groups + index) * BLOCK + threadIdx.x) * width;
  };
  Group loaded[groups];
  unsigned missing = 0;
#pragma unroll
  for (int i = 0; i < groups; ++i) {
    uint64_t row = first_of(i);
    const int64_t column = image::split_off(row, sizes.of[last]);
    if (first_of(i) >= count || !Group::can_start_at(result) || !load_group(source, row, column, loaded[i]))
      missing |= 1 << i;
  }
#pragma unroll
  for (int i = 0; i < groups; ++i) {
    if ((missing >> i & 1) == 0) loaded[i].store(result + first_of(i));
  }
  for (; missing != 0; missing &= missing - 1) {
    const int64_t first = first_of(__ffs(missing) - 1);
    uint64_t row = first;
    const int64_t column = image::split_off(row, sizes.of[last]);
    if (first < count)
      gather_singly(source, row, column, result + first,
                    static_cast<int>(min(count - first, int64_t{width})));
  }
}
