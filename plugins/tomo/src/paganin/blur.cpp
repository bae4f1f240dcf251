#include "paganin/blur.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "common/axes.hpp"
#include "common/beam.hpp"

namespace kiln::tomo {
namespace {

constexpr double wavelength_at_1_kev = 1.23984e-9;
/// In pixels. Beyond these a unit is wrong, far more likely than not.
constexpr double faintest_blur = 0.05;
constexpr double widest_blur = 1000;

std::optional<double> positive_attribute(const ArraySpec& array, const char* name) {
  const Value* value = find(array.attributes, name);
  if (value == nullptr || !value->is_number() || !(value->as_number() > 0)) return std::nullopt;
  return value->as_number();
}

/// Pixels count as square where only one side is known.
std::optional<double> pixel_side(const ArraySpec& array, int axis, int other_axis) {
  for (const int each : {axis, other_axis}) {
    if (array.axes[each].unit == "m" && array.axes[each].spacing > 0) return array.axes[each].spacing;
  }
  return std::nullopt;
}

double given_or_stored(const Step& step, const char* param, std::optional<double> stored,
                       const char* meaning) {
  if (const Value& given = step.param(param); !given.is_null()) return given.as_number();
  if (!stored) {
    step.refuse_param(param,
                      fmt::format("the scan does not give {} with a known unit; set `{}`", meaning, param));
  }
  return *stored;
}

}  // namespace

Blur blur_of(Step& step, const ArraySpec& projections) {
  const double energy = given_or_stored(step, "energy", positive_attribute(projections, energy_attribute),
                                        "the photons' energy (keV)");
  const double distance =
      given_or_stored(step, "distance", positive_attribute(projections, distance_attribute),
                      "the distance from the sample to the detector (metres)");
  const auto side = [&](int axis, int other_axis) {
    return given_or_stored(step, "pixel_size", pixel_side(projections, axis, other_axis),
                           "the size of a pixel (metres)");
  };
  const double width = side(column_axis, row_axis);
  const double length = std::sqrt(wavelength_at_1_kev / energy * distance *
                                  step.param("delta_beta").as_number() / (4 * std::numbers::pi));
  Blur blur{length / side(row_axis, column_axis), length / width, {}};
  blur.values = {
      {"energy", energy}, {"distance", distance}, {"pixel_size", width}, {"blur_pixels", blur.columns}};

  const double widest = std::max(blur.rows, blur.columns);
  const std::string doubt = fmt::format(
      "{:g} keV, a distance of {:g} m and pixels of {:g} m make the filter {:.3g} pixels wide; check "
      "their units, and `delta_beta`",
      energy, distance, width, widest);
  if (!(widest <= widest_blur)) step.refuse_param("delta_beta", doubt);
  if (widest < faintest_blur) step.warn(doubt);
  return blur;
}

}  // namespace kiln::tomo
