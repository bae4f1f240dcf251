#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>

#include "common/counters.hpp"
#include "correct/normalizer.hpp"

namespace kiln::tomo {

/// Averages a step's inputs `flats` and `darks` into an offset and a gain for each pixel.
class Calibrator {
 public:
  struct Setup {
    std::int64_t columns = 0;
    bool has_darks = false;
  };

  /// Checks the frames against the projections, and declares the job `flat_means`.
  static Setup declare(Step& step, const ArraySpec& projections);
  /// For a step whose input `sinogram` holds counts if it is given flats, and else attenuation.
  static std::optional<Setup> declare_if_counts(Step& step);
  /// Adds the step's flats and darks, if it has any, to a split along the detector's rows.
  static void cut_by_row(const Step& step, Split& split);
  static std::size_t scratch_bytes(const Setup& setup, std::int64_t max_rows);

  Calibrator(Context& context, const Setup& setup, std::int64_t max_rows);

  /// Averages the slab's frames, and counts the repairs in `counted_rows`.
  void update(const Slab& slab, Range counted_rows);
  [[nodiscard]] const Normalizer::Calibration& calibration() const { return calibration_; }
  /// Reports `dead_pixels` and `non_finite_references`.
  void finish() const { repairs_.report(); }
  void save(State& state) const { repairs_.save(state); }
  void restore(const State& state) { repairs_.restore(state); }

 private:
  Context& context_;
  Setup setup_;
  Normalizer::Calibration calibration_;
  RepairCounters repairs_;
};

}  // namespace kiln::tomo
