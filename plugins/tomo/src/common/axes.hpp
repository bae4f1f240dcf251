// The axes of a scan or a sinogram.
#pragma once

namespace kiln::tomo {

constexpr int angle_axis = 0;
constexpr int row_axis = 1;
constexpr int column_axis = 2;

}  // namespace kiln::tomo
