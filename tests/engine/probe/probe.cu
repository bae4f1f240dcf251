__device__ long long element() { return static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; }

extern "C" __global__ void smear(const uint32_t* from, uint32_t* to, const uint32_t* bias, long long count,
                                 long long inner, long long from_first, long long from_items,
                                 long long to_first, long long to_items, long long extent, long long reach) {
  const long long i = element();
  if (i >= count) return;
  const long long item = to_first + i / inner % to_items;
  const uint32_t* line = from + i / inner / to_items * from_items * inner + i % inner;
  const auto at = [&](long long index) {
    return line[(min(max(index, 0LL), extent - 1) - from_first) * inner];
  };
  to[i] = 2 * at(item - reach) + 3 * at(item) + 4 * at(item + reach) + (bias != nullptr ? *bias : 0);
}

extern "C" __global__ void total(const uint32_t* from, uint32_t* sum, long long count) {
  if (element() < count) atomicAdd(sum, from[element()]);
}

extern "C" __global__ void add(const uint32_t* a, const uint32_t* b, uint32_t* result, long long count) {
  if (element() < count) result[element()] = a[element()] + 7 * b[element()];
}
