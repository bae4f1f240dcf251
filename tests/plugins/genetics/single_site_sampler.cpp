#include "plugins/genetics/single_site_sampler.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace kiln::test::genetics {

SingleSiteSampler::SingleSiteSampler(const std::vector<std::vector<double>>& markers,
                                     const std::vector<double>& y, bool is_probit, int sweeps)
    : effects(markers[0].size()) {
  std::mt19937_64 random(2);
  std::normal_distribution normal;
  const auto chi_square = [&](std::size_t terms) {
    return std::chi_squared_distribution(degrees + static_cast<double>(terms))(random);
  };
  const std::size_t n = y.size();
  std::vector<double> target = y;
  std::vector<double> fitted(n);
  std::vector<double> b(effects.size() + 1);  // The intercept comes last.
  double marker = 0.01;
  double residual = 1;
  for (int sweep = -sweeps / 10; sweep < sweeps; ++sweep) {
    for (std::size_t i = 0; is_probit && i < n; ++i) {
      do target[i] = fitted[i] + normal(random);
      while ((target[i] > 0) != (y[i] == 2));
    }
    for (std::size_t j = 0; j < b.size(); ++j) {
      const auto x = [&](std::size_t i) { return j < effects.size() ? markers[i][j] : 1; };
      double precision = j < effects.size() ? residual / marker : 0;
      double product = 0;
      for (std::size_t i = 0; i < n; ++i) {
        precision += x(i) * x(i);
        product += x(i) * (target[i] - fitted[i] + x(i) * b[j]);
      }
      const double change = product / precision + normal(random) * std::sqrt(residual / precision) - b[j];
      for (std::size_t i = 0; i < n; ++i) fitted[i] += x(i) * change;
      b[j] += change;
    }
    marker = std::inner_product(b.begin(), b.end() - 1, b.begin(), marker_scale) / chi_square(effects.size());
    double squares = residual_scale;
    for (std::size_t i = 0; i < n; ++i) squares += std::pow(target[i] - fitted[i], 2);
    if (!is_probit) residual = squares / chi_square(n);
    if (sweep < 0) continue;
    for (std::size_t j = 0; j < effects.size(); ++j) effects[j] += b[j] / sweeps;
    marker_variance += marker / sweeps;
    residual_variance += residual / sweeps;
  }
}

}  // namespace kiln::test::genetics
