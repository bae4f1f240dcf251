extern "C" __global__ void pair(const float* image, float* shifted, bool* positive, long long count,
                                float gain, float offset, long long rounds) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  volatile long long round = 0;
  while (round < rounds) round = round + 1;
  shifted[i] = image[i] * gain + offset;
  positive[i] = image[i] > 0;
}
