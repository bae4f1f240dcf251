// The models in double precision, straight from their definitions and apart from the plugin's code.
#pragma once

#include <array>
#include <vector>

namespace kiln::test::diffusion {

using Direction = std::array<double, 3>;
using Numbers = std::vector<double>;

struct Protocol {
  Numbers b_values;
  std::vector<Direction> directions;  ///< Zero where the b-value is.
};

/// Seeded random directions, with a b0 volume before every `b0_spacing` of them.
Protocol random_protocol(int directions, double b_value, int b0_spacing = 100);

/// A cylindrical tensor's signal for each volume.
Numbers bundle_signal(const Protocol& protocol, const Direction& axis, double axial = 1.7e-3,
                      double radial = 0.3e-3);

Numbers harmonics(int order, const Direction& direction);
double amplitude(const Numbers& coefficients, int order, const Direction& direction);

struct TensorFit {
  double fa;
  double md;
  Direction axis;
};
TensorFit fit_tensor(const Protocol& protocol, const Numbers& signal);

Numbers fit_qball(const Protocol& protocol, const Numbers& signal, int order, bool is_opdt);

/// For the response of `bundle_signal`, times `unweighted`.
Numbers deconvolve(const Protocol& protocol, const Numbers& signal, int order, double unweighted,
                   const std::vector<Direction>& constraints);

}  // namespace kiln::test::diffusion
