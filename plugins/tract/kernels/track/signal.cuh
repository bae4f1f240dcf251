// The functions of a signal that each model fits. Constant factors and terms are in the host's matrices.
#pragma once

#include <kiln/device/quick.cuh>

#include "sizes.cuh"

namespace tract::track {

class SignalTerms {
 public:
  SignalTerms() = default;

  /// OPDT's terms are multiplied by `gain`, which moves no peak.
  __device__ SignalTerms(float b0, float min_signal, float gain = 1.0f)
      : per_b0_(1.0f / b0), lowest_(min_signal * per_b0_), gain_(gain) {
    if constexpr (model == Model::csa) lowest_ = fminf(fmaxf(lowest_, least_clipped), most_clipped);
  }

  __device__ void operator()(float signal, float (&values)[terms]) const {
    const float ratio = kiln::larger(signal * per_b0_, lowest_);
    if constexpr (model == Model::csa) {
      values[0] = kiln::quick_log2(-kiln::quick_log2(kiln::smaller(ratio, most_clipped)));
    } else {
      const float decay = static_cast<float>(-M_LN2) * kiln::quick_log2(ratio);
      values[terms - 1] = ratio * gain_;
      values[0] = decay * (1.5f - decay) * values[terms - 1];
    }
  }

 private:
  static constexpr float least_clipped = 0.001f;
  static constexpr float most_clipped = 0.999f;

  float per_b0_;
  float lowest_;
  float gain_;
};

}  // namespace tract::track
