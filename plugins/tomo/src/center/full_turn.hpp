#pragma once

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
  /// Below this, a slope is only the rounding of the samples.
  [[nodiscard]] double rounding() const { return 1e-6 * largest_; }

  /// The columns at either end that `slopes` leaves out.
  static std::int64_t margin(double sigma);
  /// The slopes along the detector of what moves, smoothed by a Gaussian and averaged over runs of `pool`
  /// lines.
  [[nodiscard]] std::vector<float> slopes(std::int64_t pool, double sigma) const;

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
