// Resizes an image, one axis after another or the last three at once.
#pragma once

#include <memory>
#include <vector>

#include "geometry/bands.hpp"

namespace kiln::image::geometry {

/// The bands of one axis, laid out for the kernel.
struct AxisTable {
  AxisTable(int changed_axis, const Resampling& resampling, double cval);

  [[nodiscard]] Reach reach() const;
  /// The most elements from the start of one band to that of the band `distance` later.
  [[nodiscard]] std::int64_t advance(std::int64_t distance) const;

  int axis;
  std::int64_t size;
  std::int64_t taps = 0;         ///< Of the longest band.
  std::vector<std::byte> bytes;  ///< Starts and lengths as int32, then the weights.

 private:
  std::vector<Range> spans_;
};

struct Resizing {
  std::vector<AxisTable> passes;
  Shape image_shape;
  std::vector<int> split_axes;
  DType work = DType::float32;  ///< Between passes.
  DType real = DType::float32;  ///< Of the weights.
  bool clips = false;
  bool is_tiled = false;  ///< All passes are one launch.

  /// Null where the axis does not change.
  [[nodiscard]] const AxisTable* pass_along(int axis) const;
  [[nodiscard]] std::size_t scratch_bytes(int split, std::int64_t max_items) const;
};

std::unique_ptr<Task> start_resizing(Context& context, std::shared_ptr<const Resizing> resizing);

}  // namespace kiln::image::geometry
