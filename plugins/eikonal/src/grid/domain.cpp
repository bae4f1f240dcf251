#include "grid/domain.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/params.hpp>

namespace kiln::eikonal {
namespace {

bool has_coordinates_at(const Axis& axis, double spacing) {
  const std::vector<double>& at = axis.coordinates;
  return at.size() > 1 && std::abs(std::abs(at[1] - at[0]) / spacing - 1) < 1e-3;
}

void check_spacing_of_file(const Step& step, const ArraySpec& spec) {
  const Axis* first = nullptr;
  for (const Axis& axis : spec.axes) {
    if (axis.size == 1) continue;
    if (first == nullptr) first = &axis;
    const bool differs = axis.spacing.has_value() != first->spacing.has_value() ||
                         (!axis.unit.empty() && !first->unit.empty() && axis.unit != first->unit);
    if (differs)
      step.refuse_param("spacing", "the file does not give all axes a spacing in one unit; set `spacing`");
  }
}

}  // namespace

Domain Domain::of_input(const Step& step, std::string_view port) {
  ArraySpec spec = step.input(port);
  std::erase_if(spec.attributes, [](const auto& attribute) { return attribute.first != "space"; });
  if (!step.has_param("spacing")) {
    check_spacing_of_file(step, spec);
  } else {
    const auto spacing = per_axis_param(step, "spacing", spec.rank()).as<Position>();
    for (int i = 0; i < spec.rank(); ++i) {
      if (!(spacing[i] > 0)) step.refuse_param("spacing", "every spacing must be above 0");
      Axis& axis = spec.axes[i];
      if (axis.spacing == spacing[i] || has_coordinates_at(axis, spacing[i])) {
        axis.spacing = spacing[i];
      } else {
        axis = {axis.name, axis.size, spacing[i]};
      }
    }
  }
  Domain domain(std::move(spec));
  if (step.has_param("origin")) domain.place_at(per_axis_param(step, "origin", domain.rank()).as<Position>());
  return domain;
}

Domain Domain::of_fields(const ArraySpec& times) {
  ArraySpec spec = times;
  if (is_batch(times)) spec.axes.erase(spec.axes.begin());
  if (spec.rank() > 3) refuse("the first axis of {} must be called 'source'", times.to_string());
  return Domain(std::move(spec));
}

Domain::Domain(ArraySpec spec) : spec_(std::move(spec)), slots_(spec_.rank(), -1) {
  if (spec_.elements() == 0) refuse("the grid is empty: {}", spec_.to_string());
  std::vector<int> long_axes;
  for (int i = 0; i < rank(); ++i) {
    if (axis(i).size > 1 << 30) refuse("an axis of {} has more than 2^30 nodes", spec_.to_string());
    if (axis(i).size == 1) continue;
    if (!(spacing(i) > 0) || !std::isfinite(spacing(i)))
      refuse("axis {} of {} has the spacing {}; set `spacing`", i, spec_.to_string(), spacing(i));
    long_axes.push_back(i);
  }
  grid_ = {{1, 1, 1}, spec_.elements(), {1, 1, 1}, long_axes.empty() ? 1 : spacing(long_axes[0])};
  for (const int i : long_axes) grid_.unit = std::min(grid_.unit, spacing(i));
  for (const int i : long_axes) {
    const int place = slots_[i] = i == long_axes.back() ? 2 : i == long_axes.front() ? 0 : 1;
    grid_.size[place] = static_cast<int>(axis(i).size);
    grid_.step[place] = spacing(i) / grid_.unit;
    // Products of two weights must stay within single precision.
    if (grid_.step[place] > 1e8) refuse("the spacings of {} differ more than 1e8-fold", spec_.to_string());
  }
}

// As the axes' coordinates, which files keep, and which follow the array when it is cropped.
void Domain::place_at(const Position& origin) {
  for (int i = 0; i < rank(); ++i) {
    std::vector<double>& coordinates = spec_.axes[i].coordinates;
    coordinates.resize(axis(i).size);
    for (std::size_t node = 0; node < coordinates.size(); ++node)
      coordinates[node] = origin[i] + static_cast<double>(node) * spacing(i);
  }
}

ArraySpec Domain::array(DType dtype) const {
  ArraySpec spec = spec_;
  spec.dtype = dtype;
  return spec;
}

bool Domain::has_cubic_cells() const {
  return std::ranges::all_of(grid_.step, [](double step) { return step == 1; });
}

Point Domain::point_at(const Position& index) const {
  Point point{};
  for (int i = 0; i < rank(); ++i) {
    if (slot(i) < 0) continue;
    point.node[slot(i)] = static_cast<int>(std::lround(index[i]));
    point.fraction[slot(i)] = index[i] - point.node[slot(i)];
  }
  return point;
}

std::string Domain::describe_node(unsigned long long offset) const {
  std::vector<unsigned long long> index(rank());
  for (int i = rank() - 1; i >= 0; --i) {
    index[i] = offset % axis(i).size;
    offset /= axis(i).size;
  }
  return fmt::format("[{}]", fmt::join(index, ", "));
}

void Domain::require_same_nodes(const Step& step, std::string_view port) const {
  if (!step.has_input(port)) return;
  const ArraySpec& other = step.input(port);
  if (other.shape() != spec_.shape())
    refuse("the input '{}' is {}, but the grid is {}", port, other.to_string(), spec_.to_string());
  if (!other.affine || !spec_.affine) return;
  const auto is_near = [&](double a, double b) {
    return std::abs(a - b) <= 1e-2 * grid_.unit + 1e-5 * std::abs(a);
  };
  if (!std::ranges::equal(*other.affine, *spec_.affine, is_near))
    refuse("the input '{}' has the grid's shape but another affine; resample it first", port);
}

bool is_batch(const ArraySpec& times) { return times.rank() > 2 && times.axes[0].name == "source"; }

}  // namespace kiln::eikonal
