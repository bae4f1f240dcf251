#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <utility>

namespace kiln::test::diffusion {
namespace {

using std::numbers::pi;

template <class Sequence>
double inner(const Sequence& a, const Sequence& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class LeastSquares {
 public:
  explicit LeastSquares(std::size_t unknowns) : rows_(unknowns, Numbers(unknowns + 1)) {}

  void require(Numbers row, double value, double weight = 1) {
    row.push_back(value);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      for (std::size_t j = 0; j < row.size(); ++j) rows_[i][j] += weight * weight * row[i] * row[j];
    }
  }
  void penalize(std::size_t unknown, double amount) { rows_[unknown][unknown] += amount; }

  /// By Gauss and Jordan's elimination.
  [[nodiscard]] Numbers solve() const {
    std::vector<Numbers> rows = rows_;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t other = 0; other < rows.size(); ++other) {
        const double factor = other == i ? 0 : rows[other][i] / rows[i][i];
        for (std::size_t j = 0; j <= rows.size(); ++j) rows[other][j] -= factor * rows[i][j];
      }
    }
    Numbers solution(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) solution[i] = rows[i].back() / rows[i][i];
    return solution;
  }

 private:
  std::vector<Numbers> rows_;
};

std::vector<int> degrees(int order) {
  std::vector<int> result;
  for (int l = 0; l <= order; l += 2) result.insert(result.end(), 2 * l + 1, l);
  return result;
}

using Square = std::array<Direction, 3>;

/// Jacobi's rotations leave the eigenvalues on the diagonal, and return the eigenvectors as rows.
Square diagonalize(Square& a) {
  Square vectors = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int turn = 0; turn < 30; ++turn) {
    const int p = turn % 3;
    const int q = (turn + 1) % 3;
    const double angle = a[p][q] == 0 ? 0 : std::atan(2 * a[p][q] / (a[p][p] - a[q][q])) / 2;
    const auto rotate = [c = std::cos(angle), s = std::sin(angle)](double& u, double& v) {
      const double turned = c * u + s * v;
      v = c * v - s * u;
      u = turned;
    };
    for (int i = 0; i < 3; ++i) rotate(a[p][i], a[q][i]);
    for (int i = 0; i < 3; ++i) rotate(a[i][p], a[i][q]);
    for (int i = 0; i < 3; ++i) rotate(vectors[p][i], vectors[q][i]);
  }
  return vectors;
}

}  // namespace

Protocol random_protocol(int directions, double b_value, int b0_spacing) {
  std::mt19937 random(directions);
  std::normal_distribution<double> normal;
  Protocol protocol;
  for (int i = 0; i < directions; ++i) {
    if (i % b0_spacing == 0) {
      protocol.b_values.push_back(0);
      protocol.directions.push_back({});
    }
    const Direction d = {normal(random), normal(random), normal(random)};
    const double size = std::sqrt(inner(d, d));
    protocol.b_values.push_back(b_value);
    protocol.directions.push_back({d[0] / size, d[1] / size, d[2] / size});
  }
  return protocol;
}

Numbers bundle_signal(const Protocol& protocol, const Direction& axis, double axial, double radial) {
  Numbers signal(protocol.b_values.size());
  for (std::size_t i = 0; i < signal.size(); ++i) {
    const double share = std::pow(inner(protocol.directions[i], axis), 2) / inner(axis, axis);
    signal[i] = std::exp(-protocol.b_values[i] * (share * axial + (1 - share) * radial));
  }
  return signal;
}

Numbers harmonics(int order, const Direction& direction) {
  const double theta =
      std::acos(std::clamp(direction[2] / std::sqrt(inner(direction, direction)), -1.0, 1.0));
  const double phi = std::atan2(direction[1], direction[0]);
  Numbers values;
  for (int l = 0; l <= order; l += 2) {
    for (int m = -l; m <= l; ++m) {
      const double turn = m == 0 ? 1 : std::numbers::sqrt2 * (m < 0 ? std::cos(m * phi) : std::sin(m * phi));
      values.push_back(std::sph_legendre(l, std::abs(m), theta) * turn);
    }
  }
  return values;
}

double amplitude(const Numbers& coefficients, int order, const Direction& direction) {
  return inner(coefficients, harmonics(order, direction));
}

TensorFit fit_tensor(const Protocol& protocol, const Numbers& signal) {
  Numbers terms;
  for (const bool is_weighted : {false, true}) {
    LeastSquares fit(7);
    for (std::size_t i = 0; i < signal.size(); ++i) {
      const auto [x, y, z] = protocol.directions[i];
      const double b = -protocol.b_values[i];
      const Numbers row = {b * x * x, b * y * y, b * z * z, 2 * b * x * y, 2 * b * x * z, 2 * b * y * z, 1};
      fit.require(row, std::log(std::max(signal[i], 1e-4)), is_weighted ? std::exp(inner(row, terms)) : 1);
    }
    terms = fit.solve();
  }
  Square tensor = {
      {{terms[0], terms[3], terms[4]}, {terms[3], terms[1], terms[5]}, {terms[4], terms[5], terms[2]}}};
  const Square vectors = diagonalize(tensor);
  const Direction values = {std::max(tensor[0][0], 0.0), std::max(tensor[1][1], 0.0),
                            std::max(tensor[2][2], 0.0)};
  const double mean = (values[0] + values[1] + values[2]) / 3;
  const double fa = std::sqrt(1.5 * (1 - 3 * mean * mean / inner(values, values)));
  return {fa, mean, vectors[std::ranges::max_element(values) - values.begin()]};
}

Numbers fit_qball(const Protocol& protocol, const Numbers& signal, int order, bool is_opdt) {
  const std::vector<int> l = degrees(order);
  double b0_sum = 0;
  for (std::size_t i = 0; i < signal.size(); ++i)
    b0_sum += protocol.b_values[i] == 0 ? std::max(signal[i], 1.0) : 0;
  const auto smooth_fit = [&](double (*transform)(double)) {
    LeastSquares fit(l.size());
    for (std::size_t k = 0; k < l.size(); ++k) fit.penalize(k, 0.006 * std::pow(l[k] * (l[k] + 1), 2));
    for (std::size_t i = 0; i < signal.size(); ++i) {
      if (protocol.b_values[i] == 0) continue;
      const double normalized =
          std::max(signal[i], 1.0) * std::ranges::count(protocol.b_values, 0.0) / b0_sum;
      fit.require(harmonics(order, protocol.directions[i]), transform(normalized));
    }
    return fit.solve();
  };
  const Numbers solid = smooth_fit([](double e) { return std::log(-std::log(std::clamp(e, 0.001, 0.999))); });
  const Numbers radial = smooth_fit([](double e) { return -std::log(e) * (1.5 + std::log(e)) * e; });
  const Numbers plain = smooth_fit([](double e) { return e; });
  Numbers coefficients(l.size());
  for (std::size_t k = 0; k < l.size(); ++k) {
    const double laplacian = -l[k] * (l[k] + 1);
    coefficients[k] = std::legendre(l[k], 0.0) *
                      (is_opdt ? 4 * radial[k] - laplacian * plain[k] : laplacian * solid[k] / (8 * pi));
  }
  if (!is_opdt) coefficients[0] = 0.5 / std::sqrt(pi);
  return coefficients;
}

Numbers deconvolve(const Protocol& protocol, const Numbers& signal, int order, double unweighted,
                   const std::vector<Direction>& constraints) {
  constexpr int steps = 2000;
  const std::vector<int> l = degrees(order);
  const double b = std::ranges::max(protocol.b_values);
  Numbers gains(order + 1);
  for (int step = 0; step < steps; ++step) {
    const double x = (step + 0.5) / steps;
    const double weight = 4 * pi / steps * unweighted * std::exp(-b * (0.3e-3 + 1.4e-3 * x * x));
    for (int degree = 0; degree <= order; degree += 2) gains[degree] += weight * std::legendre(degree, x);
  }
  LeastSquares data(l.size());
  for (std::size_t i = 0; i < signal.size(); ++i) {
    if (protocol.b_values[i] == 0) continue;
    Numbers row = harmonics(order, protocol.directions[i]);
    for (std::size_t k = 0; k < l.size(); ++k) row[k] *= gains[l[k]];
    data.require(row, signal[i]);
  }
  std::vector<Numbers> rows(constraints.size());
  std::ranges::transform(constraints, rows.begin(), [&](const Direction& d) { return harmonics(order, d); });

  Numbers fibres = data.solve();
  for (std::size_t k = 0; k < l.size(); ++k) fibres[k] *= l[k] <= 4 ? 1 : 0;
  const double threshold = 0.1 * fibres[0] / std::sqrt(4 * pi);
  const double weight = gains[0] * l.size() / std::sqrt(362.0 * rows.size());
  Numbers before;
  for (int round = 0; round < 50 && fibres != before; ++round) {
    LeastSquares held = data;
    for (const Numbers& row : rows) {
      if (inner(row, fibres) < threshold) held.require(row, 0, weight);
    }
    before = std::exchange(fibres, held.solve());
  }
  return fibres;
}

}  // namespace kiln::test::diffusion
