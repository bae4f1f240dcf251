// What a visit knows of the whole solve, and the update of a node within a tile.
#pragma once

#include "layout.cuh"

namespace eikonal {

struct Problem {
  Index size;
  long long nodes;
  long long plane_stride;
  const Real* speed;  ///< Null for speed 1.
  Real* times;
  const Field* fields;
  Real step[3];
  Real weight[3];
  Real per_unit;
  Real tolerance;  ///< In crossing times.

  __device__ static Problem of(const Grid& grid, const Real* speed, Real* times, const Field* fields,
                               double tolerance) {
    Problem problem{index_of(grid.size), grid.nodes, offset_of(grid, {1, 0, 0}), speed, times, fields};
    for (int axis = 0; axis < 3; ++axis) {
      problem.step[axis] = static_cast<Real>(grid.step[axis]);
      problem.weight[axis] = static_cast<Real>(1 / (grid.step[axis] * grid.step[axis]));
    }
    problem.per_unit = static_cast<Real>(1 / grid.unit);
    problem.tolerance = static_cast<Real>(tolerance);
    return problem;
  }

  __device__ long long offset(Index node) const {
    return node[0] * plane_stride + static_cast<long long>(node[1]) * size[2] + node[2];
  }
};

/// Solves for the nodes of one tile.
class Stencil {
 public:
  __device__ Stencil(const Problem& problem, const Field& field, Index origin) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      step_[axis] = problem.step[axis];
      weight_[axis] = problem.weight[axis];
      from_pole_[axis] = origin[axis] - field.pole.node[axis];
      pole_fraction_[axis] = static_cast<Real>(field.pole.fraction[axis]);
      tilt_[axis] = static_cast<Real>(field.pole_tilt[axis]);
    }
    source_pace_ = static_cast<Real>(field.pole_pace);
  }

  /// `node` is the cell of `place` in the tile, and `rate` its speed over the unit of spacing.
  __device__ __forceinline__ Real solve(const Real* node, Index place, Real rate) const {
    if constexpr (monotone && cubic_cells) {
      const auto nearest = [&](int axis) {
        return is_flat(axis) ? 0 : earlier(fabs(node[-pitch_of(axis)]), fabs(node[pitch_of(axis)]));
      };
      return solve_cubic(nearest(0), nearest(1), nearest(2), rate);
    } else {
      Term terms[3] = {};
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        if (is_flat(axis)) continue;
        const Upwind upwind = upwind_of(node, pitch_of(axis));
        if constexpr (factored) {
          terms[axis] = factored_term(upwind, step_[axis], bearing(place, axis), source_pace_, rate);
          terms[axis].share = share_in_valley(step_[axis], bearing(place, axis));
        } else {
          terms[axis] = plain_term(upwind, weight_[axis]);
        }
      }
      return solve_terms(terms[0], terms[1], terms[2], rate);
    }
  }

 private:
  __device__ __forceinline__ Bearing bearing(Index place, int axis) const {
    const auto apart = [&](int d) { return (place[d] + from_pole_[d] - pole_fraction_[d]) * step_[d]; };
    const Real a = apart((axis + 1) % 3), b = apart((axis + 2) % 3);
    return {apart(axis), a * a + b * b, tilt_[axis]};
  }

  Real step_[3];
  Real weight_[3];
  Index from_pole_;  ///< From the node nearest to the factored form's source, to the tile's first.
  Real pole_fraction_[3];
  Real tilt_[3];
  Real source_pace_;
};

}  // namespace eikonal
