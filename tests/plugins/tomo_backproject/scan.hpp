// A sinogram with its geometry, its reconstruction through Kiln, and the same in float64.
#pragma once

#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace kiln::test {

struct Scan {
  std::vector<double> degrees;
  int rows = 0;
  int columns = 0;
  std::vector<double> centers;  ///< One, or one for each row.
  std::vector<float> sinogram;  ///< (angle, row, column)
  int size = 0;                 ///< Of a slice; the detector's width if 0.

  [[nodiscard]] int side() const { return size > 0 ? size : columns; }
};

/// White noise with an offset, on even steps over half a turn.
Scan noisy_scan(int angles, int rows, int columns, unsigned seed);

/// Saves the sinogram in `folder`, and gives the step `read` of a pipeline there.
std::string read_step(const TempFolder& folder, const Scan& scan);

/// Of the voxel at this index in a stack of square slices.
double distance_from_axis(int voxel, int side);

struct Reconstruction {
  std::vector<double> volume;
  Report report;

  /// The back projector's entry in the report.
  [[nodiscard]] const KernelReport& kernel() const;
};

/// `keys` holds the step's `op` and any further keys, in flow style: "op: tomo.fbp, accuracy: exact".
Reconstruction reconstruct(const Scan& scan, const std::string& keys, const RunSettings& settings);

/// Back projection of `rows` in the scan's geometry. Each angle weighs pi over their count, unless `weights`
/// says.
std::vector<double> reference_backprojection(const Scan& scan, const std::vector<double>& rows,
                                             const std::vector<double>& weights = {});
std::vector<double> reference_backprojection(const Scan& scan);

/// The largest relative L2 error of any slice, so that a loud slice cannot hide a quiet one.
double worst_slice_error(const std::vector<double>& actual, const std::vector<double>& expected, int rows);

}  // namespace kiln::test
