// Seed points, which are the items of a tracking step. Each has a number that no slab size changes.
#pragma once

#include <kiln/plan.hpp>
#include <vector>

#include "common/grid.hpp"
#include "kernels/track/records.cuh"

namespace kiln::tract::track {

using namespace ::tract::track;

struct SeedPlan {
  bool is_list = false;
  std::vector<Position> listed = {};  ///< From a file; a list on the port arrives with the slabs.
  Affine world_to_scan = {};

  Seeding seeding = {};
  double threshold = 0;
  std::int64_t mask_voxels = 0;
  std::int64_t per_voxel = 0;  ///< 0 for a number in all.

  /// The number of seed points; for some in each voxel, as if the mask were full.
  std::int64_t most = 0;
};

/// From the input `seeds` and the parameters that begin with `seed`.
SeedPlan plan_seeds(Step& step, const Grid& scan);

/// The points of an array (point, xyz) in RAS+ mm in host memory, in these rows.
std::vector<Position> positions_of(const ArrayView& points, Range rows, const Affine& world_to_scan);
void require_points(const ArraySpec& points, std::string_view port);

class SeedSource {
 public:
  /// Any slab will do, since all hold the input `seeds`.
  SeedSource(Context& context, const SeedPlan& plan, const Slab& slab);

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Writes the positions of these seed points, to device memory.
  void place(const Slab& slab, Range seeds, const Rules& rules, Position* positions) const;

 private:
  Context& context_;
  const SeedPlan& plan_;
  Seeding seeding_;
  Buffer voxels_;
  std::int64_t count_;
};

}  // namespace kiln::tract::track
