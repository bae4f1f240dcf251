#include "read/angles.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/units.hpp"
#include "formats/array_files.hpp"
#include "formats/number_table.hpp"
#include "kiln/error.hpp"
#include "kiln/text.hpp"
#include "read/limits.hpp"

namespace kiln::tomo {
namespace {

std::vector<double> read_angle_file(const std::filesystem::path& path) {
  if (formats::format_of(path) != formats::Format::npy) return formats::read_number_list(path);
  return read_angle_list(*formats::open_array(path));
}

std::vector<double> even_angles(const Step& step, std::int64_t count) {
  const std::vector<double> ends = step.param("angle_range").as<std::vector<double>>();
  if (ends.size() != 2 || ends[0] == ends[1])
    step.refuse_param("angle_range", "expected [first, last], two different angles");
  const std::int64_t steps =
      step.param("endpoint") == Value(false) ? count : std::max<std::int64_t>(count - 1, 1);
  std::vector<double> angles(count);
  for (std::int64_t i = 0; i < count; ++i) {
    angles[i] = std::lerp(ends[0], ends[1], static_cast<double>(i) / static_cast<double>(steps));
  }
  return angles;
}

bool is_in_radians(const Step& step, const SourceAngles& angles) {
  const Value& given = step.param("angle_unit");
  const std::string unit = given.is_null() ? to_lower(trim(angles.unit)) : given.as_string();
  if (unit.empty() || unit == "undefined") return false;
  const std::optional<double> radians = radians_in(unit);
  if (!radians)
    refuse("{} has the unit '{}'; set `angle_unit` to degrees or radians", angles.source, angles.unit);
  return *radians == 1;
}

void warn_of_span(Step& step, const SourceAngles& angles, bool in_radians) {
  if (angles.values.size() < 2) return;
  const auto [lowest, highest] = std::ranges::minmax(angles.values);
  const double span = (highest - lowest) / (in_radians ? degree : 1);
  // From the narrowest tilt series to a little over two turns.
  if (span >= 60 && span <= 730) return;
  const bool suggests_other_unit = span > 0 && in_radians == (span > 730);
  step.warn(fmt::format("the angles in {} span {:.6g} degrees{}", angles.source, span,
                        suggests_other_unit ? fmt::format("; if they are in {0}, set `angle_unit` to {0}",
                                                          in_radians ? "degrees" : "radians")
                                            : ""));
}

}  // namespace

std::vector<double> read_angle_list(const formats::ArrayReader& array) {
  const ArraySpec& spec = array.spec();
  if (std::ranges::count_if(spec.axes, [](const Axis& axis) { return axis.size > 1; }) > 1)
    refuse("{} should hold a list of angles, not {}", array.name(), spec.to_string());
  check_scan_size(array);
  return array.read_numbers();
}

std::optional<SourceAngles> angles_from_params(const Step& step, std::int64_t count) {
  const Value& angles = step.param("angles");
  if (!step.param("angle_range").is_null()) {
    if (!angles.is_null()) step.refuse_param("angle_range", "set either `angles` or `angle_range`, not both");
    return SourceAngles{even_angles(step, count), "`angle_range`"};
  }
  if (!step.param("endpoint").is_null()) step.refuse_param("endpoint", "this applies only to `angle_range`");
  if (angles.is_null()) return std::nullopt;
  if (angles.is_list()) return SourceAngles{angles.as<std::vector<double>>(), "the list `angles`"};
  return SourceAngles{read_angle_file(step.path("angles")), step.path("angles").string()};
}

Axis make_angle_axis(Step& step, SourceAngles angles) {
  for (std::size_t i = 0; i < angles.values.size(); ++i) {
    if (!can_be_angle(angles.values[i]))
      refuse("{} gives projection {} the angle {}", angles.source, i, angles.values[i]);
  }
  const bool in_radians = is_in_radians(step, angles);
  warn_of_span(step, angles, in_radians);
  for (double& angle : angles.values) angle *= in_radians ? 1 : degree;
  return {.name = "angle",
          .size = std::ssize(angles.values),
          .unit = "rad",
          .coordinates = std::move(angles.values)};
}

}  // namespace kiln::tomo
