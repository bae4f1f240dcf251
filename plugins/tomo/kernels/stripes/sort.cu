// Sorts each column in place, and notes the rank that each angle's sample got. A block takes a column at a
// time.
#include "merge_sort.cuh"

using namespace tomo::stripes;

constexpr int threads = SORT_THREADS;
constexpr int items = SORT_ITEMS;
constexpr bool in_shared = SORT_IN_SHARED;

extern "C" __global__ void __launch_bounds__(threads)
    stripes_sort(const Batch batch, float* columns, int* ranks, Entry* workspace) {
  extern __shared__ Entry shared[];
  const int angles = batch.angles;
  Entry* const room = in_shared ? shared : workspace + 2LL * angles * blockIdx.x;
  for (long long column = blockIdx.x; column < static_cast<long long>(batch.rows) * batch.columns;
       column += gridDim.x) {
    float* const values = columns + column * batch.pitch;
    MergeSort<threads, items> sorter{room, room + angles, angles};
    sorter.sort(values);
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
