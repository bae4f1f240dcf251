#pragma once

#include <cstddef>
#include <kiln/plan.hpp>
#include <optional>
#include <string>
#include <vector>

#include "common/grid.hpp"
#include "kernels/streamlines/records.cuh"

namespace kiln::tract {

/// The regions that an optional input marks: its non-zero voxels, those of each volume of a 4-D image, or
/// those of each label in the parameter PORT_labels.
class RegionImage {
 public:
  /// Whether each region matters by itself, or only their union.
  enum class Use { each, any };

  RegionImage(const Step& step, std::string port, Use use);

  [[nodiscard]] std::size_t scratch_bytes() const;
  /// The result points into memory that this object keeps. Warns of empty regions.
  ::tract::Regions upload(Context& context, const Slab& slab);

 private:
  [[nodiscard]] int regions() const;
  [[nodiscard]] std::string name_of_region(int region) const;

  std::string port_;
  Use use_;
  std::optional<Grid> grid_;
  std::int64_t volumes_ = 1;
  std::vector<double> labels_;
  Buffer bits_;
};

}  // namespace kiln::tract
