// Parameters that many image operations have.
#pragma once

#include <kiln/plan.hpp>
#include <string_view>
#include <vector>

#include "kernels/border.cuh"

namespace kiln::image {

using ::image::Border;

/// One value for each of `rank` axes, from a parameter that gives one for all or one for each.
std::vector<Value> per_axis(const Step& step, std::string_view name, int rank);

/// The axis of the input `image` that an entry of the parameter `name` means: by its index, which may count
/// from the end, or by its name.
int axis_named(const Step& step, std::string_view name, const Value& entry);

/// Those of all the parameter's entries, if any. Refuses one that comes twice.
std::vector<int> axes_named(const Step& step, std::string_view name);

/// The parameter `mode`.
Border border_of(const Step& step);

/// The ways to cut ports of one shape for a filter that reaches `radii` along the axes, the slowest axis
/// first. An axis that wraps around needs its far end, and so is cut only if the filter does not reach along
/// it.
std::vector<Split> halo_splits(const std::vector<std::string>& ports, const Shape& radii, Border border);

}  // namespace kiln::image
