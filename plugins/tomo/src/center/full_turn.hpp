#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace kiln::tomo {

/// One detector row over a full turn, in lines of equal angle, split into what stays and what moves. Stripes
/// are all in the first part.
class FullTurn {
 public:
  /// `samples` is (line, column), with magnitudes above 1e30 where they are lost.
  FullTurn(std::vector<float> samples, std::int64_t columns);

  /// The mean of each column; NaN if it is lost.
  [[nodiscard]] const std::vector<float>& profile() const { return profile_; }
  /// Below this, a feature is only the rounding of the samples.
  [[nodiscard]] double rounding() const { return 1e-6 * largest_; }

  struct Scale {
    std::int64_t pool = 1;  ///< Lines that are averaged.
    double sigma = 1;       ///< Of the Gaussian across columns.
    bool of_values = false;

    /// The columns at either end that `features` leaves out.
    [[nodiscard]] std::int64_t margin() const { return static_cast<std::int64_t>(std::ceil(2.5 * sigma)); }
  };
  /// The smoothed slopes of what moves, or its values with those of the second half turn negated. Either way,
  /// opposite features cancel about the right centre.
  [[nodiscard]] std::vector<float> features(const Scale& scale) const;

  /// Whether the profile is as symmetric about `center` as its stripes and an uneven beam allow.
  [[nodiscard]] bool mirrors_about(double center) const;
  /// Whether the profile in the overlap about `center` stands as clearly above that at the far edge.
  [[nodiscard]] bool has_matter_about(double center) const;

 private:
  std::int64_t columns_;
  std::vector<float> moving_;
  std::vector<float> profile_;
  double largest_ = 0;
  double tolerated_asymmetry_ = 0;
};

}  // namespace kiln::tomo
