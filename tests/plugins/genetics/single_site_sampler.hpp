#pragma once

#include <vector>

namespace kiln::test::genetics {

/// Posterior means by the textbook sampler of ridge regression, which draws one marker's effect at a time.
struct SingleSiteSampler {
  /// `y` belongs to the first rows of `markers`; for probit it is 1 or 2.
  SingleSiteSampler(const std::vector<std::vector<double>>& markers, const std::vector<double>& y,
                    bool is_probit, int sweeps);

  // Priors with light tails, so that short chains are exact enough.
  static constexpr double degrees = 20;
  static constexpr double marker_scale = 0.8;
  static constexpr double residual_scale = 12;
  std::vector<double> effects;
  double marker_variance = 0;
  double residual_variance = 0;
};

}  // namespace kiln::test::genetics
