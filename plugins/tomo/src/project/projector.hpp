#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <span>
#include <vector>

#include "common/counters.hpp"
#include "project/fans.hpp"

namespace kiln::tomo {

/// Sums slices along the rays of a scan: the transpose of `BackProjector`, without its weights of the angles.
class Projector {
 public:
  struct Setup {
    std::vector<double> radians;
    std::int64_t rows = 0;
    int columns = 0;
    int size = 0;
    bool per_row = false;
    std::int64_t fractions = 1;  ///< How many different fractional parts the centres are expected to have.
    // What the chosen variant needs:
    TileShape tile = {};
    int lanes = 1;
    bool stores_halves = false;
    int value_bytes = 0;
    std::int64_t planned_rows = 0;  ///< The slab that it was chosen for.
  };

  /// Declares the jobs `stage_slices`, `project` and `unstage`, and completes a setup that holds the
  /// geometry.
  static Setup declare(Step& step, Setup setup);
  static std::size_t scratch_bytes(Setup setup, std::int64_t max_rows);

  Projector(Context& context, const Setup& setup, std::int64_t max_rows);

  /// Where each slice's largest magnitude must be before `apply`; null if the variant needs none.
  [[nodiscard]] float* peaks() const { return setup_.stores_halves ? peaks_.as<float>() : nullptr; }
  /// Fills `sinogram` as (angle, row, column) from a slice of `volume` for each centre. Voxels that are not
  /// finite count as zero, and those of the slices in `counted` are tallied in `flaws`.
  void apply(const float* volume, std::span<const double> centers, float* sinogram, Range counted = {});
  [[nodiscard]] RepairCounters& flaws() { return flaws_; }

 private:
  Context& context_;
  Setup setup_;
  FanTable table_;
  int staged_groups_;
  Buffer views_;
  Buffer fans_;
  Buffer lanes_;
  Buffer axes_;
  Buffer peaks_;
  Buffer staged_;
  Buffer sums_;
  RepairCounters flaws_;
};

}  // namespace kiln::tomo
