#include "formats/nifti/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace kiln::formats::nifti {
namespace {

using Rows = std::array<double, 12>;
using Rotation = std::array<std::array<double, 3>, 3>;

/// By transform code, from 1.
constexpr std::array<const char*, 5> spaces = {"scanner", "aligned", "talairach", "mni", "template"};
constexpr int length_bits = 0x07;
constexpr int time_bits = 0x38;
constexpr int millimetre_code = 2;
constexpr int second_code = 8;
constexpr int time_axis = 3;

template <class Key>
double factor_or(const std::map<Key, double>& factors, const Key& key, double fallback) {
  const auto found = factors.find(key);
  return found == factors.end() ? fallback : found->second;
}

/// Zero for any other unit.
double millimetres_in(const std::string& unit) {
  return factor_or<std::string>(
      {{"km", 1e6}, {"m", 1e3}, {"cm", 10}, {"mm", 1}, {"um", 1e-3}, {"\u00b5m", 1e-3}, {"nm", 1e-6}}, unit,
      0);
}

double seconds_in(const std::string& unit) {
  return factor_or<std::string>({{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}}, unit, 0);
}

double voxel_size(const Header& header, int axis) {
  const double size = std::abs(header.pixdim[axis + 1]);
  return std::isnormal(size) ? size : 1;
}

Rows from_quaternion(const Header& header) {
  auto [b, c, d] = header.quatern;
  // Single precision leaves a half turn's first component as noise.
  const double rest = 1 - (b * b + c * c + d * d);
  const double a = rest < 3.6e-7 ? 0 : std::sqrt(rest);
  const double twice = 2 / (a * a + b * b + c * c + d * d);
  const Rotation rotation = {
      {{1 - twice * (c * c + d * d), twice * (b * c - a * d), twice * (b * d + a * c)},
       {twice * (b * c + a * d), 1 - twice * (b * b + d * d), twice * (c * d - a * b)},
       {twice * (b * d - a * c), twice * (c * d + a * b), 1 - twice * (b * b + c * c)}}};
  Rows rows{};
  for (int row = 0; row < 3; ++row) {
    for (int axis = 0; axis < 3; ++axis)
      rows[4 * row + axis] = rotation[row][axis] * voxel_size(header, axis);
    if (header.pixdim[0] < 0) rows[4 * row + 2] *= -1;
    rows[4 * row + 3] = header.qoffset[row];
  }
  return rows;
}

/// What nibabel and FSL assume of a file with no transform: x runs to the left.
Rows centred_grid(const Header& header) {
  Rows rows{};
  for (int axis = 0; axis < 3; ++axis) {
    const double step = (axis == 0 ? -1 : 1) * voxel_size(header, axis);
    rows[4 * axis + axis] = step;
    rows[4 * axis + 3] = axis < header.dim[0] ? -step * (header.dim[axis + 1] - 1) / 2 : 0;
  }
  return rows;
}

/// The last three components, for a first that is not negative. None unless the columns are orthonormal.
std::optional<std::array<double, 3>> quaternion_of(const Rotation& r) {
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if (!(std::abs(r[0][i] * r[0][j] + r[1][i] * r[1][j] + r[2][i] * r[2][j]) < 1e-4)) return std::nullopt;
  }
  // Each row is a multiple of the quaternion. The one with the largest diagonal entry is the most accurate.
  const std::array<std::array<double, 4>, 4> products = {
      {{1 + r[0][0] + r[1][1] + r[2][2], r[2][1] - r[1][2], r[0][2] - r[2][0], r[1][0] - r[0][1]},
       {r[2][1] - r[1][2], 1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0]},
       {r[0][2] - r[2][0], r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1]},
       {r[1][0] - r[0][1], r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2]}}};
  int best = 0;
  for (int i = 1; i < 4; ++i) best = products[i][i] > products[best][best] ? i : best;
  const auto [a, b, c, d] = products[best];
  const double scale = (a < 0 ? -1 : 1) / std::sqrt(a * a + b * b + c * c + d * d);
  return std::array{b * scale, c * scale, d * scale};
}

void write_transforms(const std::array<double, 16>& affine, int code, Header& header) {
  std::copy_n(affine.begin(), header.srow.size(), header.srow.begin());
  header.sform_code = code;
  Rotation r{};
  for (int axis = 0; axis < 3; ++axis) {
    header.pixdim[axis + 1] = std::hypot(affine[axis], affine[4 + axis], affine[8 + axis]);
    header.qoffset[axis] = affine[4 * axis + 3];
    for (int row = 0; row < 3; ++row) r[row][axis] = affine[4 * row + axis] / header.pixdim[axis + 1];
  }
  double determinant = 0;
  for (int i = 0; i < 3; ++i) {
    determinant += r[i][2] * (r[(i + 1) % 3][0] * r[(i + 2) % 3][1] - r[(i + 2) % 3][0] * r[(i + 1) % 3][1]);
  }
  header.pixdim[0] = determinant < 0 ? -1 : 1;
  for (auto& row : r) row[2] *= header.pixdim[0];
  if (const auto quaternion = quaternion_of(r)) {
    header.quatern = *quaternion;
    header.qform_code = code;
  }
}

}  // namespace

void read_geometry(const Header& header, ArraySpec& spec) {
  const auto units = static_cast<int>(header.xyzt_units);
  const double millimetres = factor_or<int>({{1, 1e3}, {3, 1e-3}}, units & length_bits, 1);
  const double seconds = factor_or<int>({{second_code, 1}, {16, 1e-3}, {24, 1e-6}}, units & time_bits, 0);

  const Rows rows = header.sform_code > 0   ? header.srow
                    : header.qform_code > 0 ? from_quaternion(header)
                                            : centred_grid(header);
  std::array<double, 16> affine{};
  std::ranges::transform(rows, affine.begin(), [&](double entry) { return entry * millimetres; });
  affine.back() = 1;
  spec.affine = affine;
  const double code = header.sform_code > 0 ? header.sform_code : header.qform_code;
  if (code >= 1 && code <= spaces.size()) set(spec.attributes, "space", spaces[static_cast<int>(code) - 1]);

  for (int axis = 0; axis < std::min(spec.rank(), time_axis); ++axis) {
    const double spacing = std::hypot(affine[axis], affine[4 + axis], affine[8 + axis]);
    spec.axes[axis] = {std::string(1, "xyz"[axis]), spec.axes[axis].size,
                       spacing > 0 ? std::optional(spacing) : std::nullopt, "mm"};
  }
  if (spec.rank() <= time_axis) return;
  Axis& time = spec.axes[time_axis];
  time.name = "volume";
  const double interval = header.pixdim[time_axis + 1];
  // Most programs write 1 where they know nothing.
  if (!std::isfinite(interval) || interval <= 0 || (seconds == 0 && interval == 1)) return;
  time.spacing = seconds == 0 ? interval : interval * seconds;
  time.unit = seconds == 0 ? "" : "s";
}

void write_geometry(const ArraySpec& spec, Header& header) {
  header.pixdim.fill(1);
  int units = spec.affine ? millimetre_code : 0;
  for (int axis = 0; axis < spec.rank(); ++axis) {
    const double spacing = std::abs(spec.axes[axis].spacing.value_or(0));
    if (!std::isnormal(spacing)) continue;
    // A spacing in another unit, or in none, is written as it is.
    const std::string& unit = spec.axes[axis].unit;
    const double factor = axis < time_axis ? millimetres_in(unit) : axis == time_axis ? seconds_in(unit) : 0;
    header.pixdim[axis + 1] = factor == 0 ? spacing : spacing * factor;
    if (factor != 0) units |= axis < time_axis ? millimetre_code : second_code;
  }
  header.xyzt_units = units;
  if (!spec.affine) return;
  const Value* space = find(spec.attributes, "space");
  const auto* named = std::ranges::find_if(spaces, [&](const char* name) { return space && *space == name; });
  write_transforms(*spec.affine, named == spaces.end() ? 1 : static_cast<int>(named - spaces.begin()) + 1,
                   header);
}

}  // namespace kiln::formats::nifti
