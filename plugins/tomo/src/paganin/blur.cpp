#include "paganin/blur.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/text.hpp>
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

/// Gathers what neither a parameter nor the scan gives, so that one message can ask for all of it.
class Quantities {
 public:
  explicit Quantities(const Step& step) : step_(step) {}

  double take(const char* param, const char* meaning, std::optional<double> stored) {
    if (const Value& given = step_.param(param); !given.is_null()) return given.as_number();
    if (!stored) missing_.push_back(fmt::format("`{}` ({})", param, meaning));
    return stored.value_or(0);
  }

  void require_all() const {
    if (!missing_.empty())
      refuse("the scan gives no usable value for these, so set them: {}", join(missing_));
  }

 private:
  const Step& step_;
  std::vector<std::string> missing_;
};

}  // namespace

Blur blur_of(Step& step, const ArraySpec& projections) {
  Quantities quantities(step);
  const double energy =
      quantities.take("energy", "of the photons, in keV", positive_attribute(projections, energy_attribute));
  const double distance = quantities.take("distance", "from the sample to the detector, in metres",
                                          positive_attribute(projections, distance_attribute));
  const double width =
      quantities.take("pixel_size", "in metres", pixel_side(projections, column_axis, row_axis));
  quantities.require_all();
  const double height =
      quantities.take("pixel_size", "in metres", pixel_side(projections, row_axis, column_axis));
  const double length = std::sqrt(wavelength_at_1_kev / energy * distance *
                                  step.param("delta_beta").as_number() / (4 * std::numbers::pi));
  Blur blur{length / height, length / width, {}};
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
