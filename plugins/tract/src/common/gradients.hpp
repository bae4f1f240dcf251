// A scan's diffusion weighting, which travels with it in the array's attributes.
#pragma once

#include <kiln/array.hpp>
#include <string>
#include <vector>

#include "common/vector.hpp"

namespace kiln::tract {

/// An entry for every volume.
struct GradientTable {
  std::vector<double> b_values;  ///< In s/mm^2.
  std::vector<Vector> vectors;   ///< Of unit length, along the voxel axes. A b0 volume may have zero.
  double b0_threshold = 50;      ///< Volumes up to this b-value count as not weighted.
};

void attach(const GradientTable& table, ArraySpec& dwi);
/// Refuses an array that is not (x, y, z, volume) with a table attached.
GradientTable table_of(const ArraySpec& dwi);

struct Gradients {
  std::vector<int> b0_volumes;
  std::vector<int> weighted_volumes;
  std::vector<Vector> directions;  ///< For each weighted volume: of unit length, along the voxel axes.
  std::vector<double> b_values;    ///< For each weighted volume.
};

Gradients gradients_of(const GradientTable& table);
/// Also refuses a scan that lacks b0 volumes or weighted ones.
Gradients gradients_of(const ArraySpec& dwi);

/// Weighted volumes whose b-values differ only as a scanner's rounding makes them.
struct Shell {
  double b_value = 0;  ///< The mean.
  std::vector<int> volumes;
};

/// By rising b-value.
std::vector<Shell> shells_of(const Gradients& gradients);
/// For messages: "b = 1000 (30 volumes), b = 2000 (60 volumes)".
std::string describe(const std::vector<Shell>& shells);
void require_one_shell(const Gradients& gradients);

}  // namespace kiln::tract
