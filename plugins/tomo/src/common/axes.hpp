// The axes of a scan or a sinogram.
#pragma once

#include <vector>

#include "kiln/array.hpp"

namespace kiln::tomo {

constexpr int angle_axis = 0;
constexpr int row_axis = 1;
constexpr int column_axis = 2;

/// The most that is filtered or reconstructed. Kernels count a slice's pixels in 32 bits.
constexpr std::int64_t widest_detector = 65536;
constexpr std::int64_t widest_slice = 32768;

/// The coordinates of the first axis, which may be in degrees; empty if it has none. Refuses those that
/// cannot be angles.
std::vector<double> radians_of(const ArraySpec& sinogram);

/// Refuses flats or darks, named by their `port`, whose frames differ in shape from the projections.
void check_same_frames(std::string_view port, const ArraySpec& frames, const ArraySpec& projections);

}  // namespace kiln::tomo
