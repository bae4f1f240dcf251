// Stacks of frames, (frame, row, column), picked out of the arrays in files, and the plan that streams them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "formats/array_reader.hpp"
#include "kiln/plan.hpp"

namespace kiln::tomo {

using Frames = std::shared_ptr<const formats::ArrayReader>;
using Indices = std::vector<std::int64_t>;

constexpr int frame_axis = 0;

/// Refuses an array that is empty or not real, or has other ranks than 3 and `lowest_rank`. `expected` names
/// the axes.
void check_frames(const formats::ArrayReader& array, int lowest_rank, const std::string& expected);

/// Tells the engine of every file that `array` lies in, linked ones included.
void name_files(Step& step, const formats::ArrayReader& array);

/// An array of rank 3 as it is, and one of rank 2 with an axis of size 1 added at `axis`.
Frames as_stack(Frames array, int axis);

/// A part of each frame.
struct Region {
  Range rows;
  Range columns;
};

/// What the parameters `rows` and `columns` ask for of `stack`.
Region region_from_params(const Step& step, const formats::ArrayReader& stack);

/// 0 to `count` - 1.
Indices all_frames(std::int64_t count);
Frames select_frames(Frames stack, Indices frames, Region region);
Frames constant_frame(std::uint8_t value, std::int64_t rows, std::int64_t columns);

struct FramePort {
  std::string name;
  /// That of `frames` or, with the rows in groups, (frame, group, row in the group, column).
  ArraySpec spec;
  Frames frames;
};

/// Streams all ports by rows where the files allow it, and the first port by frames, with the others whole.
Plan plan_frames(std::vector<FramePort> ports, Value::Map values);

}  // namespace kiln::tomo
