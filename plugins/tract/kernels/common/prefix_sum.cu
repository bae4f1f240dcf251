// An exclusive prefix sum in two launches, in which no block waits for another. A group of lanes owns one
// part of the counts. The first launch sums each part; the second adds up the parts before its own, and
// scans.
#include <kiln/device/lane_group.cuh>

constexpr int lanes = SUM_LANES;
using Group = kiln::LaneGroup<lanes>;

template <class Number>
__device__ inline long long sum_between(const Number* __restrict__ values, long long begin, long long end) {
  long long sum = 0;
#pragma unroll 8
  for (long long i = begin + Group::lane(); i < end; i += lanes) sum += values[i];
  return Group::sum(sum);
}

extern "C" __global__ void __launch_bounds__(SUM_BLOCK)
    prefix_sum(const int* __restrict__ counts, long long count, long long part_size, long long* part_sums,
               long long* __restrict__ offsets, int scan) {
  const long long part = Group::index();
  const long long begin = part * part_size;
  const long long end = min(begin + part_size, count);
  if (begin >= end) return;
  if (!scan) {
    const long long sum = sum_between(counts, begin, end);
    if (Group::lane() == 0) part_sums[part] = sum;
    return;
  }

  long long before = sum_between(part_sums, 0, part);
  for (long long first = begin; first < end; first += lanes) {
    const long long i = first + Group::lane();
    const long long own = i < end ? counts[i] : 0;
    const long long through = before + Group::running_sum(own);
    if (i < end) offsets[i] = through - own;
    before = Group::from_last_lane(through);
  }
  if (end == count && Group::lane() == 0) offsets[count] = before;
}
