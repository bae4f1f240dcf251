#pragma once

#include <cstdint>
#include <kiln/plan.hpp>
#include <vector>

namespace kiln::tomo {

/// As in kernels/ellipsoids.cuh.
struct Ellipsoid {
  double value;
  double x, y, z;
  double a, b, c;
  double cosine, sine;
};

/// A phantom in front of a detector.
struct PhantomModel {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  double center = 0;
  bool half_acquisition = false;
  std::vector<Ellipsoid> ellipsoids;
};

/// From the parameters that the phantom operations share.
PhantomModel read_phantom_model(const Step& step);

}  // namespace kiln::tomo
