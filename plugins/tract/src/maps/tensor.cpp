#include "maps/tensor.hpp"

#include <algorithm>
#include <kiln/error.hpp>

#include "common/harmonics.hpp"
#include "kernels/maps/voxels.cuh"
#include "maps/maps.hpp"

namespace kiln::tract {
namespace {

/// From a tensor along the world's axes to the logarithms of the signals.
Matrix tensor_design(const GradientTable& table, const Affine& orientation) {
  Matrix design(static_cast<int>(table.b_values.size()), ::tract::tensor_terms);
  for (int volume = 0; volume < design.rows; ++volume) {
    const double b = table.b_values[volume];
    const Vector& along_voxels = table.vectors[volume];
    const auto [x, y, z] = length(along_voxels) > 0 ? normalized(orientation(along_voxels)) : Vector{};
    const std::array row = {-b * x * x,     -b * y * y,     -b * z * z, -2 * b * x * y,
                            -2 * b * x * z, -2 * b * y * z, 1.0};
    std::ranges::copy(row, &design(volume, 0));
  }
  return design;
}

}  // namespace

VoxelFit declare_tensor_fit(Step& step, const std::string& job, float min_signal) {
  const ArraySpec& dwi = step.input("dwi");
  const Gradients gradients = gradients_of(dwi);
  if (const int rank = orthonormal_basis(harmonics_at(2, gradients.directions)).columns;
      rank < coefficient_count(2)) {
    refuse("a tensor needs 6 independent directions, but the scan has {}", rank);
  }
  const Matrix design = tensor_design(table_of(dwi), grid_of(dwi, "the scan").orientation());
  VoxelFit fit = VoxelFit::declare(step, job);
  fit.arguments.add_table("design", design.values);
  fit.arguments.add_table("inverse", least_squares_inverse(design).transposed().values);
  fit.arguments.add("min_signal", min_signal);
  // The diffusivity that takes a millionth off the signal.
  fit.arguments.add("least", -1e-6 / std::ranges::min(design.values));
  return fit;
}

Plan plan_tensor(Step& step) {
  const auto min_signal = step.param("min_signal").as<float>();
  return plan_voxel_fit(declare_tensor_fit(step, "tensor", min_signal),
                        {{"fa", map_spec(step, DType::float32)},
                         {"md", map_spec(step, DType::float32)},
                         {"color", map_spec(step, DType::float32, {"channel", 3})},
                         {"direction", map_spec(step, DType::float32, {"component", 3})}});
}

}  // namespace kiln::tract
