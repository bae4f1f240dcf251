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

constexpr int frame_axis = 0;

/// Refuses an array that is empty or not real, or has other ranks than 3 and `lowest_rank`. `expected` names
/// the axes.
void check_frames(const formats::ArrayReader& array, int lowest_rank, const std::string& expected);

/// An array of rank 3 as it is, and one of rank 2 with an axis of size 1 added at `axis`.
Frames as_stack(Frames array, int axis);

/// The rows of `stack` that the parameter `rows` asks for.
Range rows_from_params(const Step& step, const formats::ArrayReader& stack);

/// 0 to `count` - 1.
std::vector<std::int64_t> all_frames(std::int64_t count);
Frames select_frames(Frames stack, std::vector<std::int64_t> frames, Range rows);
Frames constant_frame(std::uint8_t value, std::int64_t rows, std::int64_t columns);

struct FramePort {
  std::string name;
  ArraySpec spec;
  Frames frames;
};

/// Streams all ports by rows where the files allow it, and the first port by frames, with the others whole.
Plan plan_frames(std::vector<FramePort> ports, Value::Map values);

}  // namespace kiln::tomo
