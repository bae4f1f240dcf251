// From the sums that streamlines leave in three projections, to a picture.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/streamlines/records.cuh"

namespace kiln::tract {

struct ProjectionPicture {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;  ///< Row by row, from the top.
};

/// The sagittal, coronal and axial views side by side, cropped to their content, with the sides named.
ProjectionPicture compose_projections(const ::tract::Canvas& canvas, const std::vector<::tract::Ink>& ink);

}  // namespace kiln::tract
