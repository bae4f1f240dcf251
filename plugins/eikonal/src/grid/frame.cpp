#include "grid/frame.hpp"

#include <cmath>
#include <kiln/error.hpp>

namespace kiln::eikonal {
namespace {

/// Negative where the axis's coordinates fall.
double signed_spacing(const Domain& domain, int axis) {
  const std::vector<double>& coordinates = domain.axis(axis).coordinates;
  if (coordinates.empty()) return domain.spacing(axis);
  const double step = std::copysign(domain.spacing(axis), coordinates.back() - coordinates.front());
  for (std::size_t node = 0; node < coordinates.size(); ++node) {
    if (std::abs((coordinates[node] - coordinates[0]) / step - static_cast<double>(node)) < 0.1) continue;
    refuse(
        "the coordinates of axis {} are not its spacing, {}, apart; set the solver's `spacing` and `origin`",
        axis, domain.spacing(axis));
  }
  return step;
}

}  // namespace

Frame::Frame(const std::string& kind, const Domain& domain) {
  if (kind == "index") return;
  if (kind == "physical") {
    for (int i = 0; i < domain.rank(); ++i) {
      const std::vector<double>& coordinates = domain.axis(i).coordinates;
      axes_[i][i] = signed_spacing(domain, i);
      shift_[i] = coordinates.empty() ? 0 : coordinates[0];
    }
    rounding_ = 1e-9;
  } else {
    const auto affine = domain.array(DType::float32).affine;
    if (!affine || domain.rank() != 3)
      refuse("world coordinates need a 3-D grid with an affine, as NIfTI files have");
    for (std::size_t row = 0; row < 3; ++row) {
      axes_[row] = {affine->at(4 * row), affine->at(4 * row + 1), affine->at(4 * row + 2)};
      shift_[row] = affine->at(4 * row + 3);
    }
    rounding_ = 1e-4;  // Files hold affines in single precision.
  }
  const auto cofactor = [&](int row, int column) {
    const auto at = [&](int down, int right) { return axes_[(row + down) % 3][(column + right) % 3]; };
    return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  };
  const double determinant =
      axes_[0][0] * cofactor(0, 0) + axes_[0][1] * cofactor(0, 1) + axes_[0][2] * cofactor(0, 2);
  if (!std::isnormal(determinant)) refuse("the grid's axes do not span space");
  for (int i = 0; i < 9; ++i) inverse_[i / 3][i % 3] = cofactor(i % 3, i / 3) / determinant;
}

Position Frame::to_index(const Position& position) const {
  Position index(position.size());
  for (std::size_t i = 0; i < index.size(); ++i) {
    for (std::size_t j = 0; j < index.size(); ++j) index[i] += inverse_[i][j] * (position[j] - shift_[j]);
    if (std::abs(index[i] - std::round(index[i])) < rounding_) index[i] = std::round(index[i]);
  }
  return index;
}

Placement Frame::placement(const Domain& domain) const {
  Placement placement{{}, {shift_[0], shift_[1], shift_[2]}, domain.rank()};
  for (int i = 0; i < domain.rank(); ++i) {
    for (int row = 0; row < 3 && domain.slot(i) >= 0; ++row)
      placement.axes[domain.slot(i)][row] = axes_[row][i];
  }
  return placement;
}

}  // namespace kiln::eikonal
