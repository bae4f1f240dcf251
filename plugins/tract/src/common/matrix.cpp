#include "common/matrix.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace kiln::tract {

Matrix Matrix::transposed() const {
  Matrix result(columns, rows);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) result(column, row) = (*this)(row, column);
  }
  return result;
}

Matrix operator*(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows, right.columns);
  for (int row = 0; row < left.rows; ++row) {
    for (int k = 0; k < left.columns; ++k) {
      for (int column = 0; column < right.columns; ++column)
        result(row, column) += left(row, k) * right(k, column);
    }
  }
  return result;
}

Matrix orthonormal_basis(const Matrix& matrix) {
  constexpr double negligible = 1e-4;
  Matrix basis = matrix.transposed();
  Eigen::Map<Eigen::MatrixXd> columns(basis.values.data(), matrix.rows, matrix.columns);
  const double floor = negligible * columns.colwise().norm().maxCoeff();
  // Gram-Schmidt that takes the longest column next, so that dependent ones are left over.
  int rank = 0;
  for (Eigen::Index longest = 0; rank < matrix.columns; ++rank) {
    if (!(columns.rightCols(matrix.columns - rank).colwise().norm().maxCoeff(&longest) > floor)) break;
    columns.col(rank).swap(columns.col(rank + longest));
    columns.col(rank).normalize();
    for (int i = rank + 1; i < matrix.columns; ++i) {
      columns.col(i) -= columns.col(i).dot(columns.col(rank)) * columns.col(rank);
    }
  }
  basis.rows = rank;
  return basis.transposed();
}

Matrix least_squares_inverse(const Matrix& design, const std::vector<double>& penalties) {
  Matrix normal = design.transposed() * design;
  for (int i = 0; i < std::ssize(penalties); ++i) normal(i, i) += penalties[i];
  const Eigen::LDLT<Eigen::MatrixXd> factors(
      Eigen::Map<Eigen::MatrixXd>(normal.values.data(), normal.rows, normal.columns));
  Matrix result = design;
  for (int row = 0; row < result.rows; ++row) {
    Eigen::Map<Eigen::VectorXd> values(&result(row, 0), result.columns);
    values = factors.solve(values);
  }
  return result.transposed();
}

}  // namespace kiln::tract
