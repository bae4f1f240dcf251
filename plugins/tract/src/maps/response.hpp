// The signal of a single bundle of fibres, as a cylindrical tensor.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/maps/voxels.cuh"

namespace kiln::tract {

struct Response {
  double axial = 0;  ///< In mm^2/s, as is `radial`.
  double radial = 0;
  double unweighted = 0;

  /// What convolution with this signal, at this b-value, multiplies a harmonic of degree l by.
  [[nodiscard]] double gain(int l, double b) const;
};

/// The median of the most anisotropic voxels that look like tissue. Refuses a scan with none.
Response estimate_response(const std::vector<::tract::TensorSummary>& voxels, std::int64_t most_voxels);

}  // namespace kiln::tract
