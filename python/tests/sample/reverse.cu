extern "C" __global__ void reverse(const float4* image, float4* result, long long groups) {
  const long long i = static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x;
  if (i >= groups) return;
  // The CPU forgives what a GPU faults on.
  const bool is_aligned = (reinterpret_cast<size_t>(image) | reinterpret_cast<size_t>(result)) % 64 == 0;
  result[i] = is_aligned ? image[groups - 1 - i] : make_float4(0, 0, 0, 0);
}
