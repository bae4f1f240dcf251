// The small matrices that are set up once for a gradient table. Eigen stays inside matrix.cpp.
#pragma once

#include <cstddef>
#include <vector>

namespace kiln::tract {

struct Matrix {
  int rows = 0;
  int columns = 0;
  std::vector<double> values;  ///< Row by row.

  Matrix() = default;
  /// Zeros.
  Matrix(int row_count, int column_count)
      : rows(row_count), columns(column_count), values(static_cast<std::size_t>(rows) * columns) {}

  double& operator()(int row, int column) { return values[static_cast<std::size_t>(row) * columns + column]; }
  double operator()(int row, int column) const {
    return values[static_cast<std::size_t>(row) * columns + column];
  }

  [[nodiscard]] Matrix transposed() const;
  /// Row by row, for a kernel.
  [[nodiscard]] std::vector<float> to_floats() const { return {values.begin(), values.end()}; }
};

Matrix operator*(const Matrix& left, const Matrix& right);

/// Orthonormal columns that span those of `matrix`. There are fewer where its columns are dependent, to the
/// precision with which text files give directions.
Matrix orthonormal_basis(const Matrix& matrix);

/// (A'A + diag(penalties))^-1 A', which maps data to their least-squares fit. `penalties` may be empty.
Matrix least_squares_inverse(const Matrix& design, const std::vector<double>& penalties = {});

}  // namespace kiln::tract
