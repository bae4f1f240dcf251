// Gives the parts of a component one label, and closes the gaps that leaves.
#include "../measure/elements.cuh"
#include "records.cuh"

using namespace image::label;

constexpr int width = WIDTH;
using Labels = image::measure::Group<int, width>;

__device__ __forceinline__ int final_label(unsigned part, const MergedLabels* merged, unsigned entries,
                                           const int* targets) {
  if (part / word_bits >= entries) return 0;
  const MergedLabels near = merged[part / word_bits];
  const unsigned bit = 1U << part % word_bits;
  const int earlier = near.before + __popc(near.marks & (bit - 1));
  return (near.marks & bit) != 0 ? targets[earlier] : part - earlier;
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    renumber(const int* parts, int* labels, long long count, const MergedLabels* merged, long long entries,
             const int* targets) {
  const long long at = (static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x) * width;
  if (at >= count) return;
  Labels group = Labels::load(parts + at, count - at);
#pragma unroll
  for (int& label : group.values) label = final_label(label, merged, entries, targets);
  group.store(labels + at, count - at);
}
