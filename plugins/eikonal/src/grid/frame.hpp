#pragma once

#include <array>

#include "grid/domain.hpp"

namespace kiln::eikonal {

/// The coordinates in which a step's `coordinates` parameter says that points are given.
class Frame {
 public:
  Frame(const Step& step, const Domain& domain) : Frame(step.param("coordinates").as_string(), domain) {}
  Frame(const std::string& kind, const Domain& domain);

  /// What misses a node or an edge only by the rounding of the conversion is put on it.
  [[nodiscard]] Position to_index(const Position& position) const;
  /// The way back, for kernels.
  [[nodiscard]] Placement placement(const Domain& domain) const;

 private:
  using Matrix = std::array<std::array<double, 3>, 3>;

  Matrix axes_ = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< A column for each index.
  Matrix inverse_ = axes_;
  std::array<double, 3> shift_{};
  double rounding_ = 0;  ///< In cells.
};

}  // namespace kiln::eikonal
