#pragma once

#include <cstddef>
#include <cstdint>
#include <kiln/plan.hpp>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "center/half_turn.hpp"
#include "center/opposite_views.hpp"

namespace kiln::tomo {

/// The parameter `search_range`, or else the detector without a share `margin` of its width at either end.
std::pair<double, double> search_range(const Step& step, std::int64_t columns, double margin);

/// The centre search of Vo et al. (2014), at two transforms a half turn whatever the number of trials.
///
/// Stacking a half turn on its mirror image about a wrong centre leaves steps at the joins, whose energy lies
/// outside the double wedge of the 2-D spectrum. The coarse search reads the size of those steps from that
/// region, for all half pixels at once. The fine one minimises the region's mean magnitude.
///
/// Both look only at the columns that the mirror image covers, and the coarse one measures the steps against
/// the signal there. Filling the other columns instead would reward a centre that leaves the object out.
///
/// A scan of more than a half turn is searched in up to three, which check and refine one another.
class CenterSearch {
 public:
  struct Setup {
    std::int64_t columns = 0;
    std::int64_t bins = 0;    ///< Angles of the resampled half turn.
    std::int64_t length = 0;  ///< Columns of the transform.
    std::vector<HalfTurn> half_turns = {};
    double lowest = 0;
    double highest = 0;
    double step = 0;
  };

  /// The best first.
  enum class Outcome {
    found,
    uncertain,    ///< Found, but on weak or conflicting evidence.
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
    bool broad = false;    ///< Centres some pixels away agree nearly as well.
  };
  /// A `HalfTurn` on the device.
  struct Taps {
    Buffer first_taps;
    Buffer sources;
    Buffer weights;
  };

  /// These two search the half turn that is in `half_turn_`.
  Result search_half_turn();
  std::optional<MirrorMatch> match_opposite_views();
  /// Leaves in `image_` the spectrum of the columns within `radius` of `middle`.
  void transform(double middle, double radius);
  void set_smoothing(double sigma);
  Estimate search_coarsely(double sigma);
  Result refine(const Estimate& coarse);
  void launch(const char* job, std::vector<NamedArgument> arguments = {});

  Context& context_;
  Setup setup_;
  std::vector<Taps> taps_;
  Buffer differences_;
  Buffer smoothing_;
  Buffer half_turn_;
  Buffer stripes_;
  Buffer image_;
  Buffer joins_;
  Buffer matches_;
  Buffer sums_;
  Buffer views_;
  std::unique_ptr<Fft> image_fft_;
  std::unique_ptr<Fft> joins_fft_;
};

}  // namespace kiln::tomo
