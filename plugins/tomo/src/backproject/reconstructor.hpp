#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>
#include <vector>

#include "backproject/back_projector.hpp"
#include "filter/row_filter.hpp"
#include "volume/mask.hpp"

namespace kiln::tomo {

/// What the parameter `half_acquisition` says, or else the step that found the centre.
bool is_half_acquisition(const Step& step, const ArraySpec& center);
/// Refuses angles that cannot be those of half-acquisition.
void check_full_turn(const Step& step, const std::vector<double>& radians);

/// Filtered back projection: from a slab's `sinogram` and `center`, and any `flats` and `darks`, to its
/// `volume`.
class Reconstructor {
 public:
  struct Setup {
    BackProjector::Setup projector;
    RowFilter::Setup filter;
    std::optional<CircularMask> mask = {};
    /// The size was chosen for any centre, so a mask's radius is taken from the field about the real one.
    bool masks_the_field = false;
  };

  /// Reads the parameters of tomo.fbp, and declares its jobs. The arrays describe what `apply` will be given.
  static Setup declare(Step& step, const ArraySpec& sinogram, const ArraySpec& center);
  static std::size_t scratch_bytes(const Setup& setup, std::int64_t max_rows);

  Reconstructor(Context& context, const Setup& setup, std::int64_t max_rows);

  void apply(const Slab& slab);
  void finish() const;
  void save(State& state) const;
  void restore(const State& state);

 private:
  [[nodiscard]] double mask_radius(const ArrayView& center) const;

  Context& context_;
  Setup setup_;
  RowFilter filter_;
  Buffer filtered_;  ///< Empty if the filtered rows can wait in the volume.
  BackProjector projector_;
};

}  // namespace kiln::tomo
