// What each projection counts for in the sum over angles.
#pragma once

#include <kiln/plan.hpp>
#include <vector>

namespace kiln::tomo {

enum class Weighting {
  uniform,
  gaps,     ///< Half the gap between a direction's neighbours.
  covered,  ///< The same, but a wedge without projections is shared among all.
};

/// The step's parameter `weighting`; `uniform` if it is unset.
Weighting weighting_of(const Step& step);

/// They add up to `period`, modulo which angles are the same direction: pi, or 2 pi for half-acquisition.
std::vector<double> angle_weights(const std::vector<double>& radians, Weighting weighting, double period);

/// The widest gap between directions, in radians.
double widest_gap(const std::vector<double>& radians, double period);

/// Warns of a wedge without projections, and of uneven angles if the step does not say how to weight them.
void warn_of_angles(Step& step, const std::vector<double>& radians, double period);

/// The indices of the angles, in the order of their remainders.
std::vector<int> order_modulo(const std::vector<double>& radians, double period);

}  // namespace kiln::tomo
