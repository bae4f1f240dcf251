#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <optional>
#include <vector>

#include "center/full_turn.hpp"
#include "center/search.hpp"

namespace kiln::tomo {

/// The centre search for half-acquisition. Every view has an opposite one, which mirrors it in the columns
/// that both see, so the two half turns are compared about each half pixel of the detector.
///
/// It compares the slopes of what moves. Stripes do not move, a flickering beam has no slope, and air has
/// nothing but noise, so none of them can pass for a match. Only where the slopes say little, on a smooth
/// object, does it turn to values, and then it is never sure.
class OverlapSearch {
 public:
  struct Setup {
    std::int64_t columns = 0;
    std::int64_t sectors = 0;  ///< Of a half turn. Their disagreement gives the standard error.
    HalfTurn taps = {};        ///< For both half turns.
    double lowest = 0;
    double highest = 0;
    double step = 0;  ///< That the centre is rounded to.
  };
  using Result = CenterSearch::Result;

  /// Reads the parameters `search_range` and `search_step`, refuses scans that cannot be searched, and
  /// declares the jobs.
  static Setup declare(Step& step, const ArraySpec& sinogram);
  static std::size_t scratch_bytes(const Setup& setup);

  OverlapSearch(Context& context, Setup setup);

  /// Searches the row at this index in the slab. Waits for the device.
  Result find(const ArrayView& sinogram, std::int64_t row);

 private:
  struct Estimate {
    double center = 0;
    double agreement = 0;  ///< 1 where the half turns mirror each other, 0 where they are unrelated.
    double error = 0;      ///< The standard error, in pixels.
  };

  FullTurn resample(const ArrayView& sinogram, std::int64_t row);
  Result search(const FullTurn& turn);
  std::optional<Estimate> search_slopes(const FullTurn& turn);
  std::optional<Estimate> search_at_scale(const FullTurn& turn, const FullTurn::Scale& scale);

  Context& context_;
  Setup setup_;
  Buffer first_taps_;
  Buffer sources_;
  Buffer weights_;
  Buffer lines_;
  Buffer matches_;
};

}  // namespace kiln::tomo
