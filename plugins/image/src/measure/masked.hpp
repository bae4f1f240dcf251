// What the operations share that sum up an image, or the part of it that the input `mask` marks.
#pragma once

#include <kiln/plan.hpp>
#include <string_view>
#include <vector>

namespace kiln::image::measure {

/// Refuses an input, if connected, whose shape is not that of `model`.
void check_same_shape(const Step& step, std::string_view port, std::string_view model);

/// The types IMAGE_T and MASK_T, and the fact `element_bytes`.
JobRequest masked_request(const Step& step);

/// One for each axis of the image.
std::vector<Split> masked_splits(const Step& step);

/// The address of an input's element; null if the input is not connected.
const void* element_of(const Slab& slab, std::string_view port, std::int64_t index = 0);

}  // namespace kiln::image::measure
