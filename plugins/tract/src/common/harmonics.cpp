#include "common/harmonics.hpp"

#include <cmath>
#include <complex>
#include <kiln/error.hpp>
#include <numbers>
#include <utility>

namespace kiln::tract {
namespace {

/// The end of a message about too high an order.
std::string order_advice(int most_coefficients) {
  int order = 0;
  while (coefficient_count(order + 2) <= most_coefficients) order += 2;
  return order == 0 ? "the scan has too few for any order"
                    : fmt::format("set `sh_order` to {} or less", order);
}

}  // namespace

int order_of(std::int64_t count) {
  constexpr int highest = 64;
  for (int order = 0; order <= highest; order += 2) {
    if (coefficient_count(order) == count) return order;
  }
  refuse("{} is not a count of even spherical harmonics, such as 6, 15, 28 or 45", count);
}

std::vector<int> degrees_of(int order) {
  std::vector<int> degrees;
  for (int l = 0; l <= order; l += 2) degrees.resize(coefficient_count(l), l);
  return degrees;
}

Matrix harmonics_at(int order, const std::vector<Vector>& directions) {
  Matrix basis(static_cast<int>(directions.size()), coefficient_count(order));
  for (int row = 0; row < basis.rows; ++row) {
    const auto [x, y, z] = directions[row];
    // The normalised Legendre functions are kept without their factor sin^m, which is in `turn`.
    std::complex<double> turn = 1;
    double diagonal = 0.5 * std::numbers::inv_sqrtpi;
    for (int m = 0; m <= order; ++m) {
      double before = 0;
      double legendre = diagonal;
      for (int l = m; l <= order; ++l) {
        if (l % 2 == 0) {
          const int centre = l * (l + 1) / 2;
          basis(row, centre + m) = std::numbers::sqrt2 * legendre * turn.imag();
          basis(row, centre - m) = (m == 0 ? 1 : std::numbers::sqrt2) * legendre * turn.real();
        }
        const auto link = [m](double n) { return std::sqrt((n * n - m * m) / (4 * n * n - 1)); };
        before = std::exchange(legendre, (z * legendre - link(l) * before) / link(l + 1));
      }
      turn *= std::complex(x, y);
      diagonal *= -std::sqrt((2.0 * m + 3) / (2.0 * m + 2));
    }
  }
  return basis;
}

int highest_order(const Gradients& gradients, int usual) {
  int order = usual;
  for (; order > 2; order -= 2) {
    const Matrix basis = harmonics_at(order, gradients.directions);
    if (basis.rows > basis.columns && orthonormal_basis(basis).columns == basis.columns) break;
  }
  return order;
}

ShellModel shell_model(const Gradients& gradients, int order, double smoothing) {
  if (order < 0 || order % 2 != 0) refuse("`sh_order` must be even, not {}", order);
  require_one_shell(gradients);
  const int count = coefficient_count(order);
  const auto directions = static_cast<int>(gradients.directions.size());
  if (directions <= count) {
    refuse("harmonics of order {} need more than {} directions, but the scan has {}; {}", order, count,
           directions, order_advice(directions - 1));
  }
  const Matrix basis = harmonics_at(order, gradients.directions);
  ShellModel model;
  model.orthonormal = orthonormal_basis(basis);
  if (const int rank = model.orthonormal.columns; rank < count) {
    refuse(
        "the scan has too few distinct directions: its {} determine {} of the {} harmonics of order {}; {}",
        directions, rank, count, order, order_advice(rank));
  }
  model.leverage.resize(directions);
  for (int i = 0; i < directions; ++i) {
    for (int k = 0; k < count; ++k) model.leverage[i] += std::pow(model.orthonormal(i, k), 2);
  }
  std::vector<double> penalties;
  for (const int l : degrees_of(order)) {
    model.laplacian.push_back(-l * (l + 1));
    model.funk_radon.push_back(std::legendre(l, 0.0));
    penalties.push_back(smoothing * std::pow(l * (l + 1), 2));
  }
  model.inverse = least_squares_inverse(basis, penalties);
  return model;
}

Matrix qball_weights(const ShellModel& model, bool is_opdt) {
  const int count = model.inverse.rows;
  Matrix weights(model.inverse.columns, is_opdt ? 2 * count : count);
  for (int direction = 0; direction < weights.rows; ++direction) {
    for (int k = 0; k < count; ++k) {
      const double transformed = model.funk_radon[k] * model.inverse(k, direction);
      if (is_opdt) {
        weights(direction, k) = 4 * transformed;
        weights(direction, count + k) = -model.laplacian[k] * transformed;
      } else {
        weights(direction, k) = model.laplacian[k] * transformed / (8 * std::numbers::pi);
      }
    }
  }
  return weights;
}

}  // namespace kiln::tract
