// Stripe removal in float64, step by step as the methods are described, and apart from the plugin.
#pragma once

#include <string>
#include <vector>

namespace kiln::test::stripes {

struct Method {
  std::string name = "combined";
  int size = 5;
  int large_size = 31;
  double snr = 3;
};

struct Destriped {
  std::vector<double> values;
  int dead_columns = 0;
  int large_columns = 0;
};

/// For finite, noisy values as (angle, row, column), with the angles in order.
Destriped reference_destriping(const std::vector<double>& values, int rows, int columns,
                               const Method& method);

}  // namespace kiln::test::stripes
