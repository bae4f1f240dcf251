// The Godunov update of one node.
//
// Every form is causal: a node's time depends only on earlier nodes. The equations then have one solution,
// whatever the order of the updates. Differences are taken from the earliest neighbour and measured in the
// node's own crossing time, so that no units overflow a square.
#pragma once

#include <kiln/device/quick.cuh>

#include "../times.cuh"

namespace eikonal {

constexpr int dimensions = DIMENSIONS;
constexpr int order = ORDER;
constexpr bool factored = FACTORED;
/// Only then does an earlier neighbour never make a node later, so that times can only fall.
constexpr bool monotone = order == 1 && !factored;
constexpr bool cubic_cells = EQUAL_SPACING;
/// Smaller changes, relative to the time, are rounding error. Following them would only cost visits.
constexpr Real resolution = (is_single ? FLT_EPSILON : DBL_EPSILON) * (monotone ? 2 : 4);

__device__ __forceinline__ Real earlier(Real a, Real b) { return kiln::smaller(a, b); }
__device__ __forceinline__ Real later(Real a, Real b) { return kiln::larger(a, b); }

/// Clamps to [0, 1]. NaN, from two unreached neighbours, gives 0.
__device__ __forceinline__ float saturate(float x) { return __saturatef(x); }
__device__ __forceinline__ double saturate(double x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

/// First order on cubic cells, without a branch. `rate` is the speed over the spacing.
__device__ __forceinline__ Real solve_cubic(Real a, Real b, Real c, Real rate) {
  const Real crossing = kiln::quick_reciprocal(rate);
  if constexpr (dimensions == 2) {
    const Real first = earlier(a, c);
    const Real lag = saturate((later(a, c) - first) * rate);
    return first + (lag + kiln::quick_sqrt(2 - lag * lag)) * (crossing / 2);
  }
  const Real low = earlier(a, b), high = later(a, b);
  const Real first = earlier(low, c);
  // An axis that lags by a whole crossing time drops out of the quadratic by itself.
  const Real second = saturate((later(low, earlier(high, c)) - first) * rate);
  const Real third = saturate((later(high, c) - first) * rate);
  const Real spread = saturate(third * third + (third - second) * (third - second));
  const Real root = kiln::quick_sqrt(3 - second * second - spread);
  const bool uses_third = spread < 1;
  const Real sum = second + root + (uses_third ? third : 0);
  return first + sum * (crossing * (uses_third ? Real(1) / 3 : Real(1) / 2));
}

/// One axis's term in the sum of weight * (T - time)^2, which must come to the crossing time squared.
struct Term {
  Real time;
  Real weight;
  Real onset;  ///< The term counts only for T above this, which is at least `time`.
  Real share;  ///< While it does not count, it is taken to be this share of the sum.
};

__device__ __forceinline__ void sort_by_onset(Term& a, Term& b) {
  const Term first = b.onset < a.onset ? b : a;
  b = b.onset < a.onset ? a : b;
  a = first;
}

/// Any spacing, order and factoring. In two dimensions `b` is ignored.
__device__ __forceinline__ Real solve_terms(Term a, Term b, Term c, Real rate) {
  sort_by_onset(a, c);
  if constexpr (dimensions == 3) {
    sort_by_onset(b, c);
    sort_by_onset(a, b);
  } else {
    b = c;
  }
  const auto lag = [&](Real time) { return (time - a.time) * rate; };
  const auto square = [](Real x) { return x * x; };
  // A neighbour that ties with the node must not count, or the two could switch each other's stencils for
  // ever.
  const auto onset_of = [&](const Term& term) {
    return lag(monotone ? term.onset : term.onset * (1 + resolution));
  };
  Real budget = 1 - (b.share + (dimensions == 3 ? c.share : 0));
  Real onset = a.onset;

  // The comparisons fail on the infinities and NaNs of unreached neighbours.
  const bool uses_b = a.weight * square(onset_of(b)) < budget;
  const Real lag_b = uses_b ? lag(b.time) : 0, weight_b = uses_b ? b.weight : 0;
  if (factored && uses_b) budget = 1 - (dimensions == 3 ? c.share : 0), onset = b.onset;
  Real weights = a.weight + weight_b;
  Real moment = weight_b * lag_b;
  Real spread = a.weight * moment * lag_b;

  if constexpr (dimensions == 3) {
    const bool uses_c =
        uses_b && a.weight * square(onset_of(c)) + weight_b * square(onset_of(c) - lag_b) < budget;
    const Real lag_c = uses_c ? lag(c.time) : 0, weight_c = uses_c ? c.weight : 0;
    if (factored && uses_c) budget = 1, onset = c.onset;
    weights += weight_c;
    moment += weight_c * lag_c;
    spread += weight_c * (a.weight * square(lag_c) + weight_b * square(lag_c - lag_b));
  }
  const Real root = kiln::quick_sqrt(later(weights * budget - spread, 0));
  const Real crossing = kiln::quick_reciprocal(rate);
  const Real time = a.time + (moment + root) * kiln::quick_reciprocal(weights) * crossing;
  return factored ? later(time, onset) : time;
}

/// The earlier side of a node along one axis.
struct Upwind {
  Real near;
  Real far;        ///< The node behind it, or `unreached` where the difference is of first order.
  Real direction;  ///< +1 if the front runs towards higher indices, else -1.
};

/// `node[k * stride]` is the node k steps along the axis.
__device__ __forceinline__ Upwind upwind_of(const Real* node, int stride) {
  const Real below = node[-stride], above = node[stride];
  const bool rises = fabs(below) <= fabs(above);
  const Real near = rises ? below : above;
  Upwind upwind{fabs(near), unreached, rises ? Real(1) : Real(-1)};
  if constexpr (order == 2) {
    // Times have a kink at a source, across which no difference may reach.
    const Real far = fabs(node[rises ? -2 * stride : 2 * stride]);
    if (!is_held(near) && far <= near) upwind.far = far;
  }
  return upwind;
}

__device__ __forceinline__ bool is_second_order(const Upwind& upwind) {
  return order == 2 && upwind.far < unreached;
}

/// `weight` is one over the axis's step squared.
__device__ __forceinline__ Term plain_term(const Upwind& upwind, Real weight) {
  if (!is_second_order(upwind)) return {upwind.near, weight, upwind.near, 0};
  const Real time = upwind.near + (upwind.near - upwind.far) * (Real(1) / 3);
  return {time, weight * Real(2.25), time, 0};
}

/// Where a node lies from the source, along one axis and off it.
struct Bearing {
  Real along;
  Real across_squared;
  Real tilt;  ///< Of the slowness at the source: its slope along the axis, over its value.

  __device__ Real distance_squared(Real shift = 0) const {
    return (along - shift) * (along - shift) + across_squared;
  }
};

/// The term for T = distance * pace, with differences taken of the pace alone. `source_pace` is its limit at
/// the source. All is written as small corrections to the neighbour's time, so
/// that rounding errors are those of a crossing time and not of the whole time.
__device__ __forceinline__ Term factored_term(const Upwind& upwind, Real step, Bearing bearing,
                                              Real source_pace, Real rate) {
  const Real distance = kiln::quick_sqrt(bearing.distance_squared());
  struct Lead {
    Real gain;     ///< What a neighbour's time would gain if its pace held out to this node's distance.
    bool is_jump;  ///< It lies within a step of the source, at a speed far from this node's.
  };
  const auto lead_of = [&](Real time, int steps) {
    const Real shift = steps * step * upwind.direction;
    const Real own = kiln::quick_sqrt(bearing.distance_squared(shift));
    const Real further = shift * (2 * bearing.along - shift) * kiln::quick_reciprocal(distance + own);
    const Real pace = own > 0 ? time * kiln::quick_reciprocal(own) : source_pace;
    return Lead{further * pace, own < step && (pace * rate > jump_ratio || pace * rate < 1 / jump_ratio)};
  };
  const Lead near = lead_of(upwind.near, 1);
  Real gain = near.gain;
  Real reach = step;
  if (is_second_order(upwind)) {
    const Lead far = lead_of(upwind.far, 2);
    if (!far.is_jump) {
      gain += (upwind.near - upwind.far + gain - far.gain) * (Real(1) / 3);
      reach *= Real(2) / 3;
    }
  }
  const Real inverse_square = kiln::quick_reciprocal(bearing.distance_squared());
  const Real stretch = upwind.direction * reach * bearing.along * inverse_square;
  // The factor says nothing of a front that runs towards the source from beside it, or that was held up so
  // long that the corrections would outweigh this node's own crossing time. Unreached neighbours fail too.
  const bool is_on_pace = upwind.near * rate < distance * later(2, distance * kiln::quick_reciprocal(step));
  // Nor does the pace at the source hold across a jump in speed, however little of the way lies before it.
  if (!(stretch > Real(-0.75) && is_on_pace) || near.is_jump)
    return plain_term(upwind, kiln::quick_reciprocal(step * step));
  const Real time = upwind.near + (gain - upwind.near * stretch) * kiln::quick_reciprocal(1 + stretch);
  const Real slope = (1 + stretch) * kiln::quick_reciprocal(reach);
  return {time, slope * slope, later(time, upwind.near), 0};
}

/// A node within half a step of where times are least along an axis has a slope there, but no earlier
/// neighbour. Near the source that slope is large, and known; this is its share of the whole, squared.
__device__ __forceinline__ Real share_in_valley(Real step, Bearing bearing) {
  const Real off_floor = fabs(bearing.along + bearing.distance_squared() * bearing.tilt / 2);
  const Real bounded = off_floor < step ? earlier(off_floor, step / 2) : 0;
  return bounded * bounded * kiln::quick_reciprocal(bearing.distance_squared());
}

}  // namespace eikonal
