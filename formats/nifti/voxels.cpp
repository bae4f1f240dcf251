#include "formats/nifti/voxels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <vector>

#include "kiln/parts.hpp"

namespace kiln::formats::nifti {
namespace {

/// An axis of a copy, with its steps in bytes.
struct Walk {
  std::int64_t size = 1;
  std::int64_t from = 0;
  std::int64_t to = 0;
};

/// `inner` is packed on one side and `outer` on the other, so a tile touches few cache lines on both.
template <std::size_t Bytes>
void copy_plane(const std::byte* from, std::byte* to, Walk outer, Walk inner) {
  constexpr std::int64_t tile = 16;
  for (std::int64_t first = 0; first < inner.size; first += tile) {
    const std::int64_t end = std::min(first + tile, inner.size);
    for (std::int64_t i = 0; i < outer.size; ++i) {
      for (std::int64_t j = first; j < end; ++j) {
        std::memcpy(to + i * outer.to + j * inner.to, from + i * outer.from + j * inner.from, Bytes);
      }
    }
  }
}

void copy_walks(const std::byte* from, std::byte* to, std::vector<Walk> walks, std::size_t element) {
  constexpr std::array copiers = {copy_plane<1>, copy_plane<2>, copy_plane<4>, copy_plane<8>, copy_plane<16>};
  constexpr std::int64_t task_elements = 1 << 17;
  std::erase_if(walks, [](const Walk& walk) { return walk.size == 1; });
  walks.resize(std::max<std::size_t>(walks.size(), 2));
  std::int64_t planes = 1;
  for (std::size_t axis = 1; axis + 1 < walks.size(); ++axis) planes *= walks[axis].size;
  const std::int64_t task_planes = ceil_div(task_elements, walks.front().size * walks.back().size);

  parallel_for(ceil_div(planes, task_planes), [&](std::size_t task) {
    const auto first = static_cast<std::int64_t>(task) * task_planes;
    for (std::int64_t plane = first; plane < std::min(first + task_planes, planes); ++plane) {
      Walk start;
      std::int64_t rest = plane;
      for (std::size_t axis = 1; axis + 1 < walks.size(); rest /= walks[axis++].size) {
        start.from += rest % walks[axis].size * walks[axis].from;
        start.to += rest % walks[axis].size * walks[axis].to;
      }
      copiers.at(std::countr_zero(element))(from + start.from, to + start.to, walks.front(), walks.back());
    }
  });
}

/// From the file to `part`.
std::vector<Walk> walks_of(const ArrayView& part, const Shape& strides) {
  std::vector<Walk> walks(strides.size());
  auto packed = static_cast<std::int64_t>(size_of(part.dtype));
  for (std::size_t axis = walks.size(); axis-- > 0; packed *= part.shape[axis]) {
    walks[axis] = {part.shape[axis], strides[axis], packed};
  }
  return walks;
}

std::int64_t start_of(const ArrayView& part, const Shape& strides) {
  return std::inner_product(strides.begin(), strides.end(), part.offset.begin(), std::int64_t{0});
}

}  // namespace

Shape file_strides(const Shape& shape, const VoxelType& type) {
  Shape strides(shape.size());
  const auto element = static_cast<std::int64_t>(size_of(type.dtype));
  std::exclusive_scan(shape.begin(), shape.end(), strides.begin(), element * type.channels,
                      std::multiplies());
  if (type.channels > 1) strides.back() = element;
  return strides;
}

void gather(const std::byte* voxels, const Shape& strides, const ArrayView& part) {
  copy_walks(voxels + start_of(part, strides), part.as<std::byte>(), walks_of(part, strides),
             size_of(part.dtype));
}

}  // namespace kiln::formats::nifti
