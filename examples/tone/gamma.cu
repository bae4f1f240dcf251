extern "C" __global__ void apply_gamma(const float* image, float* result, long long count, float power) {
  const long long i = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (i < count) result[i] = powf(image[i], power);
}
