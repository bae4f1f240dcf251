// What the host and the regression's kernels agree on. Both include this file.
#pragma once

namespace genetics {

/// Rows are padded with zeros to a multiple of this many elements, so that no kernel needs a ragged edge.
constexpr int row_multiple = 64;

struct Rotation {
  double cosine;
  double sine;
};

/// Rotates the rows (i, i + 1) for i from `high` - 1 down to `low`.
struct RotationRun {
  int low;
  int high;
};

/// A direction among the markers' effects, in which the design stretches them by `length`.
struct Component {
  double length;
  double response;  ///< The centred trait's coordinate along the stretched direction; not used by probit.
};

/// Each variance has the prior scale / chi^2(degrees).
struct RidgeModel {
  double degrees;
  double marker_scale;
  double residual_scale;
  double trait_mean;
  double unexplained;  ///< The sum of squares that no effects could remove.
  double first_marker_variance;
  double first_residual_variance;
  unsigned long long seed;
  int lines;
  int stride;  ///< `lines`, padded.
  int rank;
  int rank_stride;
  int burn_in;
};

struct RidgeDraw {
  double marker_variance;
  double residual_variance;
  double intercept;
};

}  // namespace genetics
