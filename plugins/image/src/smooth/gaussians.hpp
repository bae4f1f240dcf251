#pragma once

#include <vector>

#include "smooth/separable.hpp"

namespace kiln::image::smooth {

/// A step's Gaussian along each axis, from `sigma`, `truncate`, `radius` and `spacing`.
class Gaussians {
 public:
  Gaussians(const Step& step, const Setting& setting);

  [[nodiscard]] bool smooths(int axis) const { return bells_[axis].sigma > 0; }
  /// With a derivative of these orders along the axes.
  [[nodiscard]] Filter filter(const std::vector<int>& orders) const;

 private:
  struct Bell {
    double sigma = 0;  ///< In pixels.
    double spacing = 1;
    int radius = 0;

    [[nodiscard]] Taps taps(int order) const;
  };
  std::vector<Bell> bells_;
};

}  // namespace kiln::image::smooth
