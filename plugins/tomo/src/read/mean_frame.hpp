#pragma once

#include "read/frames.hpp"

namespace kiln::tomo {

/// `robust` leaves out a pixel's brightest sample where it stands far above the others.
enum class Averaging { plain, robust };

/// One float32 frame. Samples that are not finite are left out, and a pixel with no others is NaN.
Frames mean_frame(Frames stack, Averaging averaging);

}  // namespace kiln::tomo
