#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <memory>

#include "backproject/geometry.hpp"
#include "common/counters.hpp"

namespace kiln::tomo {

/// Stages filtered rows and sums them into slices, with whichever kernel the step's macros choose.
class BackProjector {
 public:
  struct Setup {
    ProjectionTable table;
    std::int64_t angles = 0;
    std::int64_t rows = 0;
    int columns = 0;
    int field = 0;  ///< The side of a slice that holds the field of view.
    int size = 0;
    bool per_row = false;
    std::int64_t fractions = 1;  ///< How many different fractional parts the centres are expected to have.
    // What the chosen variant needs:
    int lanes = 1;
    bool stores_halves = false;
    bool uses_texture = false;
    int bin_bytes = 0;
    int max_projections = 0;  ///< In one launch.
    /// The projections are staged in this many parts at least, where memory allows slabs of only a small part
    /// of a group. It is settled with the variant, so that a slice's rounding never depends on its slab.
    std::int64_t parts = 1;
    std::int64_t planned_rows = 0;  ///< The most that a slab was known to hold when the variant was chosen.
  };

  /// Reads the step's inputs `sinogram` and `center` and its parameters `size` and `weighting`, and declares
  /// the jobs `stage` and `backproject`.
  static Setup declare(Step& step);
  /// The same for other arrays than the step's inputs. For half-acquisition, `apply` takes rows that are
  /// extended to twice the detector's width, and centres within those.
  static Setup declare(Step& step, const ArraySpec& sinogram, const ArraySpec& center, bool half_acquisition);
  /// With the output `volume`, and the split along rows, which any tasks may share.
  static Plan plan(const Step& step, const Setup& setup);
  static std::size_t scratch_bytes(const Setup& setup, std::int64_t max_rows);
  /// Whether `apply` has read all of `filtered` before it writes to the volume, and the volume is as large.
  /// The two may then be the same memory.
  static bool works_in_place(const Setup& setup, std::int64_t max_rows);

  BackProjector(Context& context, const Setup& setup, std::int64_t max_rows);

  /// Where each row's largest filtered magnitude must be before `apply`; null if the variant needs none.
  [[nodiscard]] float* peaks() const { return setup_.stores_halves ? peaks_.as<float>() : nullptr; }
  /// Fills the slab's `volume` from `filtered`, a packed (angle, row, column) block on the device. Pixels
  /// further than `radius` from the axis may be left undefined, unless it is 0.
  void apply(const float* filtered, const Slab& slab, double radius = 0);
  /// Reports `unusable_samples`.
  void finish() const { flaws_.report(); }
  void save(State& state) const { flaws_.save(state); }
  void restore(const State& state) { flaws_.restore(state); }

 private:
  /// How much is staged at once.
  struct Capacity {
    int groups;
    int projections;
    int bins;
    std::size_t bytes;
  };
  static Capacity capacity_of(const Setup& setup, std::int64_t max_rows, std::int64_t parts);

  SliceGroups upload_groups(const ArrayView& center, std::int64_t rows);

  Context& context_;
  Setup setup_;
  Capacity capacity_;
  Buffer projections_;
  Buffer lanes_;
  Buffer axes_;
  Buffer peaks_;
  Buffer staged_;
  std::unique_ptr<Texture> texture_;
  RepairCounters flaws_;
};

}  // namespace kiln::tomo
