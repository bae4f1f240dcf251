// The largest finite magnitude in an array. `bits` starts at zero; positive floats compare as integers.
extern "C" __global__ void largest_magnitude(const float* values, long long count, unsigned* bits) {
  constexpr unsigned infinity = 0x7f800000;
  const long long first = static_cast<long long>(blockIdx.x) * BLOCK * PPT;
  const long long end = min(count, first + BLOCK * PPT);
  unsigned largest = 0;
#pragma unroll 8
  for (long long i = first + threadIdx.x; i < end; i += BLOCK) {
    const unsigned magnitude = __float_as_uint(values[i]) & 0x7fffffff;
    largest = max(largest, magnitude < infinity ? magnitude : 0);
  }
  if (largest > __ldcv(bits)) atomicMax(bits, largest);
}
