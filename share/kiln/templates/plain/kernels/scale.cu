// The manifest's macros. This file is compiled once for each variant, for a GPU or for the CPU.
constexpr int block = BLOCK;
constexpr int per_thread = PPT;

extern "C" __global__ void scale(const float* image, float* result, long long count, float gain,
                                 float offset) {
  const long long first = static_cast<long long>(blockIdx.x) * block * per_thread + threadIdx.x;
#pragma unroll
  for (int k = 0; k < per_thread; ++k) {
    const long long i = first + k * block;
    if (i < count) result[i] = gain * image[i] + offset;
  }
}
