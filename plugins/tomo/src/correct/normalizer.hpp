#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <vector>

#include "common/counters.hpp"

namespace kiln::tomo {

/// The length of the last axis, along which samples are repaired.
std::int64_t columns_of(const ArraySpec& array);

/// Computes `T = (I - offset) * gain`, or its negative logarithm, with an offset and a gain for each pixel.
class Normalizer {
 public:
  /// The pixels of one frame, on the device. A gain of zero marks a dead pixel.
  struct Calibration {
    Buffer offsets;
    Buffer gains;
  };

  /// Declares the job `normalize`.
  static void declare(Step& step, const ArraySpec& samples, bool take_log);

  /// `non_finite_samples` and `floored_samples`.
  static std::vector<RepairCounters::Kind> repair_kinds();

  Normalizer(Context& context, bool clip);

  /// `samples` is a stack of frames of `pixels` elements, and part of `slab`, which is cut along `axis`.
  void apply(const Slab& slab, int axis, const ArrayView& samples, const Calibration& calibration,
             std::int64_t pixels, float* results);
  void finish() const { repairs_.report(); }
  void save(State& state) const { repairs_.save(state); }
  void restore(const State& state) { repairs_.restore(state); }

 private:
  Context& context_;
  float ceiling_;
  RepairCounters repairs_;
};

}  // namespace kiln::tomo
