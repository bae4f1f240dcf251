// The voxels of a NIfTI file, whose first axis is the fastest, and their way to and from C order.
#pragma once

#include <array>
#include <cstddef>

#include "kiln/array.hpp"

namespace kiln::formats::nifti {

struct VoxelType {
  int code;
  DType dtype;
  int channels = 1;  ///< The colour types have several, which become a last axis.
};

constexpr std::array<VoxelType, 14> voxel_types = {{{2, DType::uint8},
                                                    {4, DType::int16},
                                                    {8, DType::int32},
                                                    {16, DType::float32},
                                                    {32, DType::complex64},
                                                    {64, DType::float64},
                                                    {256, DType::int8},
                                                    {512, DType::uint16},
                                                    {768, DType::uint32},
                                                    {1024, DType::int64},
                                                    {1280, DType::uint64},
                                                    {1792, DType::complex128},
                                                    {128, DType::uint8, 3},
                                                    {2304, DType::uint8, 4}}};

/// The bytes from one index to the next along each axis, in the file.
Shape file_strides(const Shape& shape, const VoxelType& type);

/// Copies in tiles, on several threads. `voxels` is the whole image, and need not be aligned.
void gather(const std::byte* voxels, const Shape& strides, const ArrayView& part);

}  // namespace kiln::formats::nifti
