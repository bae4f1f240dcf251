// The algorithms. docs/tomo.md gives their formulas.
#pragma once

#include <kiln/plan.hpp>
#include <string_view>
#include <vector>

#include "iterative/problem.hpp"

namespace kiln::tomo {

/// One run of an algorithm, which improves the problem's `image(0)`.
struct Solving {
  Context& context;
  Sweeper& sweeper;
  Problem& problem;
  int iterations;
  bool starts_at_zero;
  ::tomo::Bounds bounds;
  /// For each slice: the standard deviation of its data's noise, times `regularization`.
  std::vector<double> noise;
};

/// Sums of weighted squares as [entry][slice]: of the data, of the residual at the start, and of that after
/// each iteration.
using Squares = std::vector<std::vector<double>>;

struct Algorithm {
  std::string_view name;
  Squares (*solve)(const Solving&);
  int default_iterations;
  int images;
  int sinograms;
  bool takes_bounds;
  bool takes_regularization;
  std::vector<std::string_view> jobs;  ///< Beside those of the problem.
};

const Algorithm& algorithm_named(std::string_view name);

}  // namespace kiln::tomo
