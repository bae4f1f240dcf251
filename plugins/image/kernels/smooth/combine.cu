// Adds up arrays that lie one after the other, or takes the root of the sum of their squares.
#include <kiln/device/convert.cuh>

using Real = REAL_TYPE;
using Result = RESULT_TYPE;
constexpr int term_count = TERMS;
constexpr bool is_magnitude = MAGNITUDE;
constexpr int threads = BLOCK;
constexpr int per_thread = PPT;

extern "C" __global__ void __launch_bounds__(threads)
    combine(const Real* __restrict__ terms, Result* __restrict__ results, long long count) {
  const long long first = static_cast<long long>(blockIdx.x) * threads * per_thread + threadIdx.x;
#pragma unroll 4
  for (int k = 0; k < per_thread; ++k) {
    const long long i = first + k * threads;
    if (i >= count) break;
    Real sum = 0;
#pragma unroll
    for (int t = 0; t < term_count; ++t) {
      const Real term = terms[t * count + i];
      sum = is_magnitude ? fma(term, term, sum) : sum + term;
    }
    results[i] = kiln::convert<Result>(is_magnitude ? sqrt(sum) : sum);
  }
}
