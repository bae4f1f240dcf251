// Tracks in single precision, with LANES lanes to a streamline.
#include "cone.cuh"
#include "float_fit.cuh"
#include "walk.cuh"

namespace tract::track {

namespace storage {
using float32 = float;
using float16 = kiln::Half;
}  // namespace storage

class LaneFinder {
 public:
  static constexpr int lanes = LANES;
  using Element = float;

  __device__ LaneFinder(const Field& field, const Tables& tables, const Rules& rules)
      : field_(field), tables_(tables), rules_(rules), fit_(own_float_fit<lanes>()) {}

  __device__ static bool any(bool is_busy) { return is_busy; }
  __device__ const Tables& tables() const { return tables_; }
  __device__ const float* odf() const { return fit_.odf; }
  __device__ static float gain() { return 1.0f; }
  __device__ void expect(Position /*next*/) const {}

  template <class AnyDraws>
  __device__ void evaluate(Position at, const AnyDraws& draws) {
    Group::sync();
    const auto* records = static_cast<const storage::STORAGE*>(field_.records);
    if constexpr (is_resampled) {
      Fit::interpolate<record_size, record_size>(records, field_.shape, at, fit_.input.record);
      resample(draws);
      float b0_sum = 0.0f;
      for (int i = 0; i < b0_count; ++i)
        b0_sum += kiln::larger(fit_.input.record[first_b0 + i], field_.min_signal);
      fit_.fit(b0_sum / static_cast<float>(max(b0_count, 1)), field_.min_signal, tables_);
    } else {
      Fit::interpolate<record_size, record_size>(records, field_.shape, at, fit_.harmonics);
      fit_.sample(tables_);
    }
  }

  __device__ int choose(int heading, const Draws& draws, bool /*is_busy*/) const {
    if constexpr (rule == Rule::closest_peak) return closest_peak<lanes>(odf(), heading, tables_, rules_);
    float top = 0.0f;
    for (int slot = Group::lane(); slot < slots; slot += lanes) top = kiln::larger(top, odf()[slot]);
    const Cone<lanes, float> cone(odf(), Group::greatest(top), heading, tables_, rules_);
    return rule == Rule::sample ? cone.sample(unit_interval(draws.bits(0, rules_).x)) : cone.maximum();
  }

 private:
  using Group = kiln::LaneGroup<lanes>;
  using Fit = FloatFit<lanes>;

  template <class AnyDraws>
  __device__ void resample(const AnyDraws& draws) {
    Fit::multiply<coefficients, padded_directions>(fit_.input.record, tables_.synthesis, fit_.input.signals);
    for (int call = Group::lane(); call * Draws::per_call < directions; call += lanes) {
      int drawn[Draws::per_call];
      draws.template indices<directions>(call, rules_, drawn);
#pragma unroll
      for (int i = 0; i < Draws::per_call; ++i)
        fit_.input.signals[call * Draws::per_call + i] += fit_.input.record[first_residual + drawn[i]];
    }
    Group::sync();
  }

  const Field& field_;
  const Tables& tables_;
  const Rules& rules_;
  Fit& fit_;
};

extern "C" __global__ void __launch_bounds__(BLOCK)
    track_by_lanes(const __grid_constant__ Field field, const __grid_constant__ Tables tables,
                   const __grid_constant__ Rules rules, const __grid_constant__ StopMap stop,
                   const __grid_constant__ Batch batch, const __grid_constant__ Probe probe) {
  run<LaneFinder>(field, tables, rules, stop, batch, probe);
}

}  // namespace tract::track

using tract::track::track_by_lanes;
