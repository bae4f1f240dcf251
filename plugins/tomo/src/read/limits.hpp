// A few bytes of HDF5 can claim any size, and the readers keep tables with an entry for each frame.
#pragma once

#include <algorithm>

#include "formats/array_reader.hpp"
#include "kiln/error.hpp"

namespace kiln::tomo {

/// Of frames, of rows and of columns.
constexpr std::int64_t longest_scan_axis = 2'000'000;

inline void check_scan_size(const formats::ArrayReader& array) {
  const ArraySpec& spec = array.spec();
  if (std::ranges::none_of(spec.axes, [](const Axis& axis) { return axis.size > longest_scan_axis; })) return;
  refuse("{} claims to hold {}, but a scan may have at most {} frames, rows and columns", array.name(),
         spec.to_string(), longest_scan_axis);
}

}  // namespace kiln::tomo
