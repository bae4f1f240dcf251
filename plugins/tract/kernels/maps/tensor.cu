#include "masked.cuh"
#include "tensor_fit.cuh"

using namespace tract;

/// The design's directions are along the world's axes, and so is the tensor. Eigenvalues are raised to
/// `least`.
extern "C" __global__ void __launch_bounds__(BLOCK)
    tensor_maps(Voxels voxels, const double* __restrict__ design, const double* __restrict__ inverse,
                float min_signal, double least, float* fa, float* md, float3* color, float3* direction) {
  const long long voxel = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (voxel >= voxels.count) return;
  float anisotropy = 0.0f;
  float mean = 0.0f;
  float3 axis = make_float3(0.0f, 0.0f, 0.0f);
  if (is_fitted(voxels, voxel)) {
    const Terms tensor =
        fit_tensor(voxels.dwi + voxel * voxels.volumes, voxels.volumes, design, inverse, min_signal);
    const double3 found = eigenvalues_of(tensor);
    if (found.x > least) {
      const double3 values = make_double3(found.x, fmax(found.y, least), fmax(found.z, least));
      const double3 vector = eigenvector_of(tensor, found.x);
      anisotropy = anisotropy_of(values);
      mean = (values.x + values.y + values.z) / 3;
      axis = make_float3(vector.x, vector.y, vector.z);
    }
  }
  fa[voxel] = anisotropy;
  md[voxel] = mean;
  color[voxel] =
      make_float3(anisotropy * fabsf(axis.x), anisotropy * fabsf(axis.y), anisotropy * fabsf(axis.z));
  direction[voxel] = axis;
}
