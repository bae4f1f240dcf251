// The projector of one slice as a sparse matrix, and the iterative methods on it, in float64.
#pragma once

#include <vector>

#include "plugins/tomo_backproject/scan.hpp"

namespace kiln::test {

using Vector = std::vector<double>;

class Rays {
 public:
  Rays(const Scan& scan, int row);

  /// From (row, column) to (angle, column).
  [[nodiscard]] Vector project(const Vector& image) const;
  [[nodiscard]] Vector transposed(const Vector& sinogram) const;

  [[nodiscard]] Vector sirt(const Vector& data, Vector image, int iterations, double minimum,
                            double maximum) const;
  [[nodiscard]] Vector cgls(const Vector& data, Vector image, int iterations) const;
  /// The minimum of half the squared residuals, each over its ray's length, plus `strength` times the total
  /// variation. It uses the plain primal-dual method, and so takes another path than the plugin.
  [[nodiscard]] Vector least_variation(const Vector& data, double strength, double minimum) const;

 private:
  struct Entry {
    int ray;
    int pixel;
    double weight;
  };

  [[nodiscard]] Vector lengths() const;

  int side_;
  int rays_;
  std::vector<Entry> entries_;
};

/// The scan's sinogram of `volume`, as (angle, row, column).
Vector reference_projection(const Scan& scan, const Vector& volume);
/// One row of the scan's sinogram, as (angle, column).
Vector row_of(const Scan& scan, int row);

}  // namespace kiln::test
