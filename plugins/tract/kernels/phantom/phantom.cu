#include <kiln/device/philox.cuh>

#include "phantom.cuh"

namespace {

constexpr float unweighted_signal = 1000.0f;
constexpr float axial_diffusivity = 1.7e-3f;
constexpr float radial_diffusivity = 0.3e-3f;
// Lengths are in voxels of the default shape.
constexpr float pitch = 12.0f;
constexpr float crossing_reach = 8.0f;
constexpr float crossing_share = 0.4f;

__device__ float centred(long long index, int size, int default_size) {
  return (static_cast<float>(index) - 0.5f * (size - 1)) * (static_cast<float>(default_size) / size);
}

/// In double precision, so that the voxels on the surface are the same on every device.
__device__ bool is_inside(double x, double y, double z) {
  return x * x / (36 * 36) + y * y / (48 * 48) + z * z / (33 * 33) <= 1;
}

__device__ float attenuation(float b, float cosine) {
  return expf(-b * (radial_diffusivity + (axial_diffusivity - radial_diffusivity) * cosine * cosine));
}

/// The magnitude of `signal` plus complex Gaussian noise, by Box and Muller's method.
__device__ float rician(float signal, float sigma, uint32_t radius_bits, uint32_t angle_bits) {
  const float radius = sigma * sqrtf(-2.0f * logf(((radius_bits >> 8) + 1) * 0x1p-24f));
  float sine, cosine;
  sincospif((angle_bits >> 8) * 0x1p-23f, &sine, &cosine);
  return hypotf(signal + radius * cosine, radius * sine);
}

}  // namespace

/// `gradients` holds x, y, z and b for each volume.
extern "C" __global__ void __launch_bounds__(BLOCK)
    make_phantom(tract::Phantom phantom, const float4* __restrict__ gradients, float* __restrict__ dwi,
                 uint8_t* __restrict__ mask, long long first_voxel, long long voxels) {
  const long long thread = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  const int pairs = (phantom.volumes + 1) / 2;
  const long long voxel = thread / pairs;
  const int pair = static_cast<int>(thread % pairs);
  if (voxel >= voxels) return;

  const long long index = first_voxel + voxel;
  const long long row = index / phantom.shape[2];
  const float x = centred(row / phantom.shape[1], phantom.shape[0], 81);
  const float y = centred(row % phantom.shape[1], phantom.shape[1], 106);
  const float z = centred(index % phantom.shape[2], phantom.shape[2], 76);
  const bool inside = is_inside(x, y, z);
  if (pair == 0) mask[voxel] = inside;

  float* samples = dwi + voxel * phantom.volumes + 2 * pair;
  const int count = min(2, phantom.volumes - 2 * pair);
  if (!inside) {
    for (int i = 0; i < count; ++i) samples[i] = 0.0f;
    return;
  }
  const uint4 bits =
      kiln::philox(make_uint4(static_cast<uint32_t>(index), static_cast<uint32_t>(index >> 32), pair, 0),
                   make_uint2(static_cast<uint32_t>(phantom.random_seed),
                              static_cast<uint32_t>(phantom.random_seed >> 32)));
  const float crossing = fabsf(z) < crossing_reach ? crossing_share : 0.0f;
  for (int i = 0; i < count; ++i) {
    const float4 gradient = gradients[2 * pair + i];
    const float cosine = (x * gradient.y - y * gradient.x + pitch * gradient.z) / norm3df(x, y, pitch);
    const float signal = unweighted_signal * ((1.0f - crossing) * attenuation(gradient.w, cosine) +
                                              crossing * attenuation(gradient.w, gradient.x));
    samples[i] = rician(signal, phantom.noise, i == 0 ? bits.x : bits.z, i == 0 ? bits.y : bits.w);
  }
}
