#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <memory>

#include "center/half_turn.hpp"

namespace kiln::tomo {

/// The centre search of Vo et al. (2014), at two transforms a row whatever the number of trials.
///
/// Stacking a half turn on its mirror image about a wrong centre leaves steps at the joins, whose energy lies
/// outside the double wedge of the 2-D spectrum. The coarse search reads the size of those steps from that
/// region, for all half pixels at once. The fine one minimises the region's mean magnitude.
///
/// Both look only at the columns that the mirror image covers, and the coarse one measures the steps against
/// the signal there. Filling the other columns instead would reward a centre that leaves the object out.
class CenterSearch {
 public:
  struct Setup {
    std::int64_t columns = 0;
    std::int64_t bins = 0;    ///< Angles of the resampled half turn.
    std::int64_t length = 0;  ///< Columns of the transform.
    HalfTurn half_turn = {};
    double lowest = 0;
    double highest = 0;
    double step = 0;
  };

  enum class Outcome {
    found,
    uncertain,    ///< Found, but the two halves agree poorly.
    featureless,  ///< No centre does better than noise would.
    out_of_range,
  };
  struct Result {
    Outcome outcome = Outcome::found;
    double center = 0;
  };

  /// Reads the parameters `search_range` and `search_step`, refuses scans that cannot be searched, and
  /// declares the jobs.
  static Setup declare(Step& step, const ArraySpec& sinogram);
  static std::size_t scratch_bytes(const Setup& setup);

  CenterSearch(Context& context, Setup setup);

  /// Searches the row at this index in the slab. Waits for the device.
  Result find(const ArrayView& sinogram, std::int64_t row);

 private:
  struct Estimate {
    double center = 0;
    double agreement = 0;  ///< 1 where the rows at the joins mirror each other, 0 where they are unrelated.
    double sigma = 0;      ///< Of the smoothing across columns.
  };

  /// Leaves in `image_` the spectrum of the columns within `radius` of `middle`.
  void transform(double middle, double radius);
  void set_smoothing(double sigma);
  Estimate search_coarsely(double sigma);
  Result refine(const Estimate& coarse);
  void launch(const char* job, std::vector<NamedArgument> arguments = {});

  Context& context_;
  Setup setup_;
  Buffer first_taps_;
  Buffer sources_;
  Buffer weights_;
  Buffer differences_;
  Buffer smoothing_;
  Buffer half_turn_;
  Buffer stripes_;
  Buffer image_;
  Buffer joins_;
  Buffer matches_;
  Buffer sums_;
  std::unique_ptr<Fft> image_fft_;
  std::unique_ptr<Fft> joins_fft_;
};

}  // namespace kiln::tomo
