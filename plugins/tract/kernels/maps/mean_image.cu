/// The mean of each voxel's `listed` volumes, or zero if that is negative.
extern "C" __global__ void __launch_bounds__(BLOCK)
    mean_image(const float* __restrict__ dwi, long long voxels, int volumes, const int* __restrict__ listed,
               int listed_count, float* __restrict__ means) {
  const long long voxel = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (voxel >= voxels) return;
  float mean = 0.0f;
  const float share = 1.0f / listed_count;
  for (int i = 0; i < listed_count; ++i) mean += share * dwi[voxel * volumes + listed[i]];
  means[voxel] = mean > 0.0f ? fminf(mean, FLT_MAX) : 0.0f;
}
