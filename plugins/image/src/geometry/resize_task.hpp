// Resizes an image one axis after another.
#pragma once

#include <memory>
#include <vector>

#include "geometry/bands.hpp"

namespace kiln::image::geometry {

/// The bands of one axis, laid out for the kernel.
struct AxisTable {
  AxisTable(int changed_axis, const Resampling& resampling, double cval);

  [[nodiscard]] Reach reach() const;

  int axis;
  std::int64_t size;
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

  [[nodiscard]] std::size_t scratch_bytes(int split, std::int64_t max_items) const;
};

std::unique_ptr<Task> start_resizing(Context& context, std::shared_ptr<const Resizing> resizing);

}  // namespace kiln::image::geometry
