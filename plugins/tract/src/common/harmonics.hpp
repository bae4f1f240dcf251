// Real, even spherical harmonics in the basis that DIPY calls legacy descoteaux07. docs/tract.md defines it.
#pragma once

#include <cstdint>
#include <vector>

#include "common/gradients.hpp"
#include "common/matrix.hpp"
#include "common/vector.hpp"

namespace kiln::tract {

constexpr int coefficient_count(int order) { return (order + 1) * (order + 2) / 2; }
/// Refuses a count that no even order has.
int order_of(std::int64_t count);
/// The degree l of each coefficient.
std::vector<int> degrees_of(int order);

/// A row for each unit vector, and a column for each coefficient.
Matrix harmonics_at(int order, const std::vector<Vector>& directions);

/// The highest order, from 2 up to `usual`, for which the directions are enough and distinct enough.
int highest_order(const Gradients& gradients, int usual);

/// How K harmonics fit the N directions of one shell.
struct ShellModel {
  Matrix orthonormal;              ///< N x K; times its transpose, the hat matrix of the plain fit.
  std::vector<double> leverage;    ///< The hat matrix's diagonal.
  Matrix inverse;                  ///< K x N: the fit with Laplace-Beltrami smoothing.
  std::vector<double> laplacian;   ///< -l (l + 1) for each coefficient.
  std::vector<double> funk_radon;  ///< P_l(0) for each coefficient.
};

/// Refuses an odd order, several shells, and directions that are too few or too much alike for the order.
ShellModel shell_model(const Gradients& gradients, int order, double smoothing);

/// For each direction, K coefficients for each function of its signal E: for CSA ln(-ln E); for OPDT
/// d (1.5 - d) E with d = -ln E, and then E.
Matrix qball_weights(const ShellModel& model, bool is_opdt);

}  // namespace kiln::tract
