#include "records.cuh"

constexpr int width = WIDTH;
constexpr int batch = BATCH;

/// Applies `count` rotations to the rows below `high`. `carried` stands for the row `high`, and then for the
/// lowest.
template <int count>
__device__ void rotate_rows(double* columns, long long stride, int high,
                            const genetics::Rotation* __restrict__ rotations, double* carried) {
  // All loads come before the first store, so that they wait together.
  double below[count][width];
  genetics::Rotation turns[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    turns[k] = rotations[k];
    for (int j = 0; j < width; ++j) below[k][j] = columns[(high - 1 - k) * stride + j];
  }
#pragma unroll
  for (int k = 0; k < count; ++k) {
    for (int j = 0; j < width; ++j) {
      columns[(high - k) * stride + j] = turns[k].sine * below[k][j] + turns[k].cosine * carried[j];
      carried[j] = turns[k].cosine * below[k][j] - turns[k].sine * carried[j];
    }
  }
}

/// Columns do not mix, so a thread takes its own through all the rotations.
extern "C" __global__ void __launch_bounds__(BLOCK)
    rotate(double* vectors, const genetics::RotationRun* __restrict__ runs,
           const genetics::Rotation* __restrict__ rotations, long long run_count, long long stride) {
  const long long first = (static_cast<long long>(blockIdx.x) * BLOCK + threadIdx.x) * width;
  if (first >= stride) return;
  double* columns = vectors + first;
  for (long long run = 0; run < run_count; ++run) {
    const int low = runs[run].low;
    int high = runs[run].high;
    double carried[width];
    for (int j = 0; j < width; ++j) carried[j] = columns[high * stride + j];
    for (; high - low >= batch; high -= batch, rotations += batch)
      rotate_rows<batch>(columns, stride, high, rotations, carried);
    for (; high > low; --high, ++rotations) rotate_rows<1>(columns, stride, high, rotations, carried);
    for (int j = 0; j < width; ++j) columns[low * stride + j] = carried[j];
  }
}
