// Finds the peaks at seed points, in the signal as it was measured.
#include "float_fit.cuh"
#include "peaks.cuh"

using namespace tract::track;

using Fit = FloatFit<LANES>;

/// `volumes` lists the weighted volumes, and then the b0 volumes.
__device__ void evaluate(Fit& fit, const Field& image, const int* volumes, const Tables& tables,
                         Position at) {
  const auto* voxels = static_cast<const float*>(image.records);
  if constexpr (is_resampled) {
    constexpr int count = directions + b0_count;
    Fit::interpolate<count, count>(voxels, image.shape, at, fit.input.record);
    for (int i = Fit::Group::lane(); i < padded_directions; i += LANES)
      fit.input.signals[i] = i < directions ? fit.input.record[volumes[i]] : 0.0f;
    float b0_sum = 0.0f;
    for (int i = directions; i < count; ++i)
      b0_sum += kiln::larger(fit.input.record[volumes[i]], image.min_signal);
    fit.fit(b0_sum / static_cast<float>(max(b0_count, 1)), image.min_signal, tables);
  } else {
    Fit::interpolate<coefficients, coefficients>(voxels, image.shape, at, fit.harmonics);
    fit.sample(tables);
  }
}

extern "C" __global__ void __launch_bounds__(BLOCK)
    find_starts(const __grid_constant__ Field image, const int* volumes,
                const __grid_constant__ Tables tables, const __grid_constant__ Rules rules,
                const __grid_constant__ Starts starts, unsigned long long* counters) {
  const long long seed = Fit::Group::index();
  if (seed >= starts.count) return;
  const Position at = starts.positions[seed];
  const bool is_scribe = Fit::Group::lane() == 0;
  const bool is_in_image = is_inside(at, image.shape);
  int found = 0;
  if (is_in_image) {
    Fit& fit = own_float_fit<LANES>();
    evaluate(fit, image, volumes, tables, at);
    Peaks<LANES, float> all(fit.odf, tables, rules);
    for (; found < rules.max_peaks; ++found) {
      const int slot = all.next();
      if (slot < 0) break;
      if (is_scribe) starts.peaks[seed * rules.max_peaks + found] = slot;
    }
  }
  if (!is_scribe) return;
  starts.peak_counts[seed] = found;
  if (found > 0) {
    starts.ranks[seed] = atomicAdd(starts.district_counts + district_of(at, starts.district_shift), found);
  } else {
    atomicAdd(counters + static_cast<int>(is_in_image ? Idle::seed_without_peak : Idle::seed_outside), 1ull);
  }
}
