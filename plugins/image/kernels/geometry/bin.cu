// A thread reduces one bin of a 4-D image.
#include <kiln/device/convert.cuh>

#include "../points/arithmetic.cuh"
#include "packed.cuh"
#include "per_axis.cuh"

enum class Reduction { mean, sum, min, max };

using Element = ELEMENT;
using Total = TOTAL;
using Result = RESULT;
constexpr Reduction reduction = Reduction::FUNC;
constexpr int factor_0 = FACTOR_0, factor_1 = FACTOR_1, factor_2 = FACTOR_2, factor_3 = FACTOR_3;
constexpr int64_t bin_size = int64_t{factor_0} * factor_1 * factor_2 * factor_3;
// A bin's rows are loaded in the largest pieces that they divide into.
constexpr int piece =
    (factor_3 & -factor_3) * sizeof(Element) < 16 ? factor_3 & -factor_3 : 16 / sizeof(Element);

__device__ __forceinline__ Total combined(Total total, Element element) {
  const auto value = static_cast<Total>(kiln::widen(element));
  if constexpr (reduction == Reduction::min) return points::minimum(total, value);
  if constexpr (reduction == Reduction::max) return points::maximum(total, value);
  if constexpr (sizeof(Element) == 8 && !points::is_real<Total>) return points::held_sum<Total>(total, value);
  return total + value;
}

template <int width>
__device__ __forceinline__ Total reduced(const Element* corner, const int64_t (&strides)[4], int count_0,
                                         int count_1, int count_2, int count_3) {
  const bool is_extreme = reduction == Reduction::min || reduction == Reduction::max;
  Total total = is_extreme ? static_cast<Total>(kiln::widen(*corner)) : Total(0);
  for (int i = 0; i < count_0; ++i) {
    for (int j = 0; j < count_1; ++j) {
      for (int k = 0; k < count_2; ++k) {
        const Element* row = corner + i * strides[0] + j * strides[1] + k * strides[2];
        for (int l = 0; l < count_3; l += width) {
          const auto loaded = image::Packed<Element, width>::load(row + l);
#pragma unroll
          for (int m = 0; m < width; ++m) total = combined(total, loaded.values[m]);
        }
      }
    }
  }
  return total;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    bin(const Element* __restrict__ data, Result* __restrict__ result, int64_t count, image::PerAxis extents,
        image::PerAxis sizes, bool pads, double cval) {
  const int64_t index = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  if (index >= count) return;
  const int factors[4] = {factor_0, factor_1, factor_2, factor_3};
  int64_t strides[4];
  int counts[4];
  int64_t present = 1;
  uint64_t rest = index;
  const Element* corner = data;
#pragma unroll
  for (int axis = 3; axis >= 0; --axis) {
    const int64_t start = factors[axis] * (axis == 0 ? rest : image::split_off(rest, sizes.of[axis]));
    strides[axis] = axis == 3 ? 1 : strides[axis + 1] * extents.of[axis + 1];
    counts[axis] = static_cast<int>(min(extents.of[axis] - start, int64_t{factors[axis]}));
    present *= counts[axis];
    corner += start * strides[axis];
  }

  Total total;
  if (present < bin_size) {
    total = reduced<1>(corner, strides, counts[0], counts[1], counts[2], counts[3]);
  } else if (extents.of[3] % piece == 0 && image::Packed<Element, piece>::can_start_at(data)) {
    total = reduced<piece>(corner, strides, factor_0, factor_1, factor_2, factor_3);
  } else {
    total = reduced<1>(corner, strides, factor_0, factor_1, factor_2, factor_3);
  }
  if (pads && present < bin_size) {
    const auto padding = kiln::convert<Element>(cval);
    if constexpr (reduction == Reduction::min || reduction == Reduction::max) {
      total = combined(total, padding);
    } else {
      total += static_cast<Total>(bin_size - present) * static_cast<Total>(kiln::widen(padding));
    }
    present = bin_size;
  }
  if constexpr (reduction == Reduction::mean) {
    const auto sum = static_cast<double>(total);
    result[index] = kiln::convert<Result>(present == bin_size ? sum / bin_size : sum / present);
  } else {
    result[index] = kiln::convert<Result>(total);
  }
}
