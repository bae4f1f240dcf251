// Finds the columns that stand out from a profile with one number for each (Vo et al. 2018). A block takes a
// row.
#include "merge_sort.cuh"

using namespace tomo::stripes;

constexpr int threads = DETECT_THREADS;
constexpr float least_noise = 1e-5f;

/// Every thread gets the result, and has by then met all others.
__device__ inline double block_sum(double value) {
  __shared__ double parts[threads];
  meet<threads>();
  parts[threadIdx.x] = value;
  for (int half = threads / 2; half > 0; half /= 2) {
    meet<threads>();
    if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
  }
  meet<threads>();
  return parts[0];
}

/// Finite, and 1 where there is nothing to divide by.
__device__ inline float ratio(float above, float below) {
  return below == 0 ? 1 : fminf(fmaxf(above / below, -1e30f), 1e30f);
}

struct Detection {
  const float* profile;
  int columns;
  bool has_noise = false;
  float lower = -INFINITY;
  float upper = INFINITY;

  /// Fits a line to the middle half of the sorted profile. Its rise over all columns is the noise.
  __device__ void fit(Entry* room, float snr) {
    const int first = columns / 4;
    const int count = columns - 2 * first - 1;
    if (count < 2) return;
    MergeSort<threads, 3> sorter{room, room + columns, columns};
    sorter.sort(profile);
    const double middle = first + (count - 1) / 2.0;
    double sum = 0;
    double moment = 0;
    for (int i = first + threadIdx.x; i < first + count; i += threads) {
      sum += value_of(sorter.entries[i]);
      moment += (i - middle) * value_of(sorter.entries[i]);
    }
    const double slope = 12 * block_sum(moment) / (count * (static_cast<double>(count) * count - 1));
    const double start = block_sum(sum) / count - slope * middle;
    const double noise = slope * (columns - 1);
    has_noise = noise >= least_noise;
    if (!has_noise) return;
    const double end = start + noise;
    if (fabs(start - value_of(sorter.entries[0])) >= snr * noise) lower = start - snr / 2 * noise;
    if (fabs(value_of(sorter.entries[columns - 1]) - end) >= snr * noise) upper = end + snr / 2 * noise;
  }

  /// Whether the column, or one next to it, stands out.
  __device__ bool flags(int column) const {
    bool is_flagged = false;
    for (int i = max(column - 1, 0); i <= min(column + 1, columns - 1); ++i) {
      is_flagged |= profile[i] <= lower || profile[i] > upper;
    }
    return is_flagged;
  }
};

/// Says whether each row has noise and, with `sources`, which of its columns are dead.
extern "C" __global__ void __launch_bounds__(threads)
    stripes_find_dead(const Batch batch, const Roughness* roughness, const Workspace workspace, float snr,
                      bool* is_noisy, Sources* sources, unsigned long long* counters) {
  const int row = blockIdx.x;
  const int columns = batch.columns;
  const long long start = static_cast<long long>(row) * columns;
  double votes = 0;
  double backgrounds = 0;
  for (int column = threadIdx.x; column < columns; column += threads) {
    votes += roughness[start + column].own.noise_votes;
    backgrounds += roughness[start + column].background;
  }
  const bool has_noise = block_sum(votes) > 0;
  if (threadIdx.x == 0) {
    is_noisy[row] = has_noise;
    tomo::tally(counters + noise_free_rows, !has_noise && is_counted(batch, row));
  }
  if (!sources) return;

  float* const profile = workspace.profiles + start;
  const auto usual = static_cast<float>(block_sum(backgrounds) / columns);
  for (int column = threadIdx.x; column < columns; column += threads) {
    const auto [own, background] = roughness[start + column];
    profile[column] = ratio(own.roughness, background == 0 ? usual : background);
  }
  Detection detection{profile, columns};
  if (has_noise) detection.fit(workspace.entries + 2 * start, snr);

  // The columns at the edges stay, so that each dead one lies between two sound ones.
  const auto is_dead = [&](int column) {
    return column >= 2 && column < columns - 2 && detection.flags(column);
  };
  int own_dead = 0;
  for (int column = threadIdx.x; column < columns; column += threads) own_dead += is_dead(column);
  const bool is_credible = block_sum(own_dead) < columns / 3;
  for (int column = threadIdx.x; column < columns; column += threads) {
    Sources nearest{column, column};
    while (is_credible && is_dead(nearest.left)) --nearest.left;
    while (is_credible && is_dead(nearest.right)) ++nearest.right;
    sources[start + column] = nearest;
  }
  if (is_credible && is_counted(batch, row)) tomo::tally(counters + dead_columns, own_dead);
}

/// In air both means are noise about zero. Dividing by their ratio would blow up that noise, or turn it over.
__device__ inline Levelling levelling_of(Means means, float factor) {
  const bool is_gain = factor >= 0.5f && factor <= 2;
  return is_gain ? Levelling{factor, 0, false} : Levelling{1, means.filtered - means.own, false};
}

extern "C" __global__ void __launch_bounds__(threads)
    stripes_find_large(const Batch batch, const Means* means, const Workspace workspace, float snr,
                       const bool* is_noisy, Levelling* levellings, unsigned long long* counters) {
  const int row = blockIdx.x;
  const int columns = batch.columns;
  const long long start = static_cast<long long>(row) * columns;
  float* const profile = workspace.profiles + start;
  for (int column = threadIdx.x; column < columns; column += threads) {
    profile[column] = ratio(means[start + column].own, means[start + column].filtered);
  }
  Detection detection{profile, columns};
  if (is_noisy[row]) detection.fit(workspace.entries + 2 * start, snr);

  int flagged = 0;
  for (int column = threadIdx.x; column < columns; column += threads) {
    const bool is_flagged = detection.flags(column);
    const bool is_scaled = detection.has_noise && !is_flagged;
    levellings[start + column] =
        is_scaled ? levelling_of(means[start + column], profile[column]) : Levelling{1, 0, is_flagged};
    flagged += is_flagged;
  }
  if (is_counted(batch, row)) tomo::tally(counters + large_columns, flagged);
}
