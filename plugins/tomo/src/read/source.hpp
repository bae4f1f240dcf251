// A raw scan as its files hold it, before any frames or pixels are chosen.
#pragma once

#include <functional>
#include <string>

#include "kiln/plan.hpp"
#include "read/angles.hpp"
#include "read/frames.hpp"
#include "read/instrument.hpp"

namespace kiln::tomo {

/// Some frames of a stack. With no indices, the stack may be null.
struct FrameSet {
  Frames stack = {};
  Indices indices = {};
};

struct ScanSource {
  std::string name;
  FrameSet projections;
  FrameSet flats = {};
  FrameSet darks = {};
  /// One for each projection, or for each frame of their stack. Refuses if there are none.
  std::function<SourceAngles()> read_angles = {};
  Instrument instrument = {};
};

/// All frames of an array of (frame, row, column) or (row, column).
FrameSet all_frames_of(const Frames& array);

/// These open what the parameter `path` names.
ScanSource open_hdf5_scan(Step& step);
ScanSource open_tiff_scan(Step& step);

}  // namespace kiln::tomo
