#include "masked.cuh"
#include "tensor_fit.cuh"

using namespace tract;

extern "C" __global__ void __launch_bounds__(BLOCK)
    summarize_tensors(Voxels voxels, const double* __restrict__ design, const double* __restrict__ inverse,
                      float min_signal, TensorSummary* summaries) {
  const long long voxel = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (voxel >= voxels.count) return;
  TensorSummary summary = {};
  if (is_fitted(voxels, voxel)) {
    const float* samples = voxels.dwi + voxel * voxels.volumes;
    const Terms tensor = fit_tensor(samples, voxels.volumes, design, inverse, min_signal);
    const double3 values = eigenvalues_of(tensor);
    summary.eigenvalues[0] = values.x;
    summary.eigenvalues[1] = values.y;
    summary.eigenvalues[2] = values.z;
    summary.anisotropy = values.x > 0 ? anisotropy_of(values) : 0.0f;
    summary.unweighted = exp(tensor.at[tensor_terms - 1]);
    float sum = 0.0f;
    for (int volume = 0; volume < voxels.volumes; ++volume) sum += log_signal(samples[volume], min_signal);
    summary.mean_signal = expf(sum / voxels.volumes);
  }
  summaries[voxel] = summary;
}
