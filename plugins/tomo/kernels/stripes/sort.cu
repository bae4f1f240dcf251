// Sorts each column in place, and notes the rank that each angle's sample got. A block takes a column at a
// time.
#include "merge_sort.cuh"

using namespace tomo::stripes;

constexpr int threads = SORT_THREADS;
constexpr int items = SORT_ITEMS;
constexpr bool in_shared = SORT_IN_SHARED;
/// Two pieces fit in the 48 KiB that every GPU gives a block.
constexpr int piece = items * (items <= 6 ? 512 : items <= 12 ? 256 : 128);

/// A round of merging costs ten times as much in global memory, so a long column gets its first ones in
/// shared.
__device__ inline void sort_pieces(const float* values, int count, Entry* shared, Entry* runs) {
  for (int first = 0; first < count; first += piece) {
    MergeSort<threads, items> sorter{shared, shared + piece, min(piece, count - first)};
    sorter.sort(values + first, first);
    for (int i = threadIdx.x; i < sorter.count; i += threads) runs[first + i] = sorter.entries[i];
    meet<threads>();
  }
}

extern "C" __global__ void __launch_bounds__(threads)
    stripes_sort(const Batch batch, float* columns, int* ranks, Entry* workspace) {
  extern __shared__ Entry shared[];
  const int angles = batch.angles;
  Entry* const room = in_shared ? shared : workspace + 2LL * angles * blockIdx.x;
  for (long long column = blockIdx.x; column < static_cast<long long>(batch.rows) * batch.columns;
       column += gridDim.x) {
    float* const values = columns + column * batch.pitch;
    MergeSort<threads, items> sorter{room, room + angles, angles};
    if constexpr (in_shared) {
      sorter.sort(values);
    } else {
      sort_pieces(values, angles, shared, room);
      sorter.merge_runs(piece / items);
    }
    for (int rank = threadIdx.x; rank < angles; rank += threads) {
      const Entry entry = sorter.entries[rank];
      values[rank] = value_of(entry);
      sorter.spare[place_of(entry)] = rank;
    }
    meet<threads>();
    for (int angle = threadIdx.x; angle < angles; angle += threads) {
      ranks[column * batch.pitch + angle] = place_of(sorter.spare[angle]);
    }
    meet<threads>();
  }
}
