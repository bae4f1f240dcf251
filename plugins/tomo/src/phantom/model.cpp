#include "phantom/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "common/overlap.hpp"

namespace kiln::tomo {
namespace {

/// An ellipsoid in units of the phantom's value, its radius and half the detector's height.
struct Part {
  double value;
  double x, y, z;
  double a, b, c;
  double degrees;
};

/// After Shepp and Logan's head. It is a little taller than the detector, so that every row shows some of it.
constexpr std::array<Part, 10> head{{
    {1.0, 0, 0, 0, 0.76, 1.0, 1.25, 0},
    {-0.7, 0, 0.02, 0, 0.71, 0.93, 1.18, 0},
    {-0.2, 0.25, 0, 0, 0.12, 0.34, 0.5, 18},
    {-0.2, -0.25, 0, 0, 0.17, 0.44, 0.6, -18},
    {0.15, 0, -0.45, -0.15, 0.22, 0.26, 0.7, 0},
    {0.2, 0, -0.1, 0.05, 0.05, 0.05, 0.2, 0},
    {0.2, 0, 0.12, 0.1, 0.05, 0.05, 0.3, 0},
    {0.25, -0.1, 0.66, 0, 0.05, 0.025, 0.25, 0},
    {0.25, 0, 0.66, 0, 0.025, 0.025, 0.25, 0},
    {0.25, 0.08, 0.66, 0, 0.025, 0.05, 0.25, 0},
}};

/// So tall that all its sections are equal.
constexpr Part disk{1, 0, 0, 0, 1, 1, 1e9, 0};

}  // namespace

PhantomModel read_phantom_model(const Step& step) {
  PhantomModel model;
  model.rows = step.param("rows").as_int();
  model.columns = step.param("columns").as_int();
  const auto last = static_cast<double>(model.columns - 1);
  model.half_acquisition = step.param("half_acquisition").as_bool();
  model.center = step.param("center").value_or(model.half_acquisition ? 0.9 * last : last / 2);
  if (model.center < 0 || model.center > last) {
    step.refuse_param("center",
                      fmt::format("{} is off the detector, whose columns are 0 to {}", model.center, last));
  }
  const Overlap seen(model.center, model.columns);
  const double radius =
      step.param("radius").value_or(0.9 * ((model.half_acquisition ? seen.field : seen.columns) / 2));
  const double value = step.param("value").value_or(1.5 / radius);
  const double height = model.rows / 2.0;

  const auto add = [&](const Part& part) {
    const double angle = part.degrees * std::numbers::pi / 180;
    model.ellipsoids.push_back({part.value * value, part.x * radius, part.y * radius, part.z * height,
                                part.a * radius, part.b * radius, part.c * height, std::cos(angle),
                                std::sin(angle)});
  };
  if (step.param("kind").as_string() == "disk") {
    add(disk);
  } else {
    std::ranges::for_each(head, add);
  }
  return model;
}

}  // namespace kiln::tomo
