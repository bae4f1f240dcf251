// Selection in three steps, with a prefix sum between each two: judge every streamline, list those that are
// taken, and copy their points.
#include "streamline.cuh"

using namespace tract;

/// The regions that hold any of the streamline's points.
__device__ inline unsigned regions_entered(const Regions& regions, const Streamline& streamline) {
  if (regions.bits == nullptr) return 0;
  unsigned entered = 0;
  for (int i = Group::lane(); i < streamline.size; i += lanes) {
    const long long voxel = streamline.voxel(regions.map, i);
    if (voxel >= 0) entered |= __ldg(regions.bits + voxel);
  }
  return Group::unite(entered);
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    judge_streamlines(const float* points, const long long* offsets, long long count,
                      unsigned long long shortest, unsigned long long longest, Regions include,
                      Regions exclude, Verdict* verdicts, int* is_accepted) {
  const long long index = Group::index();
  if (index >= count) return;
  const Streamline streamline(points, offsets, index);
  const unsigned long long length = length_of(streamline);
  const Verdict verdict = length < shortest                                     ? too_short
                          : length > longest                                    ? too_long
                          : regions_entered(exclude, streamline) != 0           ? excluded
                          : regions_entered(include, streamline) != include.all ? not_included
                                                                                : accepted;
  if (Group::lane() != 0) return;
  verdicts[index] = verdict;
  is_accepted[index] = verdict == accepted;
}

// `ranks` counts the accepted streamlines before each one. Those after the last that is wanted are not
// tallied.
extern "C" __global__ void __launch_bounds__(BLOCK)
    list_accepted(const long long* __restrict__ offsets, const Verdict* __restrict__ verdicts,
                  const long long* __restrict__ ranks, long long count, long long wanted, long long* sources,
                  int* sizes, unsigned long long* tallies) {
  constexpr int per_group = 256;
  const long long first = Group::index() * per_group;
  int own_tallies[verdict_kinds] = {};
  for (long long i = first + Group::lane(); i < min(first + per_group, count); i += lanes) {
    const long long rank = ranks[i];
    if (rank >= wanted) break;
#pragma unroll
    for (int kind = 0; kind < verdict_kinds; ++kind) own_tallies[kind] += verdicts[i] == kind;
    if (verdicts[i] != accepted) continue;
    sources[rank] = offsets[i];
    sizes[rank] = static_cast<int>(offsets[i + 1] - offsets[i]);
  }
#pragma unroll
  for (int kind = 0; kind < verdict_kinds; ++kind) {
    const unsigned long long tally = Group::sum(own_tallies[kind]);
    if (Group::lane() == 0 && tally > 0) atomicAdd(tallies + kind, tally);
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    gather_streamlines(const float* __restrict__ points, const long long* sources, const long long* offsets,
                       long long count, float* __restrict__ gathered) {
  const long long index = Group::index();
  if (index >= count) return;
  const float* from = points + 3 * sources[index];
  float* to = gathered + 3 * offsets[index];
  const long long coordinates = 3 * (offsets[index + 1] - offsets[index]);
  for (long long i = Group::lane(); i < coordinates; i += lanes) to[i] = from[i];
}
