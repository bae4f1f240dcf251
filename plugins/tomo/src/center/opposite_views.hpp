#pragma once

#include <optional>
#include <vector>

namespace kiln::tomo {

/// Two projections 180 degrees apart. Samples that are lost are NaN.
struct OppositeViews {
  std::vector<float> front;
  std::vector<float> back;
};

struct MirrorMatch {
  double center = 0;
  double error = 0;  ///< The standard error, in pixels.
};

/// The centre about which one view's values mirror the other's, by least squares over the columns that both
/// cover. None unless the match is far better than chance, and places the centre within about a pixel.
///
/// It serves where the slopes that the main search reads say little: on an object without detail, or one
/// whose strongest edges have their mirror images off the detector.
std::optional<MirrorMatch> match_mirrored(OppositeViews views, double lowest, double highest);

}  // namespace kiln::tomo
