// The matrices that lead from an image's voxels to an ODF's coefficients.
#pragma once

#include <kiln/plan.hpp>
#include <string>
#include <vector>

#include "common/grid.hpp"
#include "common/matrix.hpp"
#include "kernels/track/records.cuh"

namespace kiln::tract::track {

using namespace ::tract::track;

struct OdfSource {
  std::string port;  ///< The input that holds the image.
  Grid grid;
  Model model = Model::given;
  int order = 0;
  int directions = 0;
  int b0_count = 0;
  double min_signal = 0;
  std::vector<int> volumes = {};  ///< The weighted volumes, and then the b0 volumes.
  Matrix to_record = {};          ///< A row for each of the image's volumes.
  Matrix synthesis = {};          ///< As in `Tables`, with its padding.
  Matrix analysis = {};
};

/// From the input `dwi`, and the parameters `model`, `sh_order`, `smoothing` and `min_signal`.
OdfSource resampled_source(const Step& step);
/// From the input `coefficients`.
OdfSource given_source(const Step& step);

}  // namespace kiln::tract::track
