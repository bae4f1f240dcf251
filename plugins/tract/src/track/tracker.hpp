// Turns slabs of seed points into streamlines.
#pragma once

#include <memory>

#include "track/finder.hpp"
#include "track/seeds.hpp"

namespace kiln::tract::track {

struct TrackerPlan {
  FinderPlan finder;
  SeedPlan seeds;
  StopMap stop;  ///< Without its values.
  double step_mm;

  /// From one seed point, on average. Room for more is made when a slab needs it.
  [[nodiscard]] int planned_streamlines() const;
  [[nodiscard]] std::size_t scratch_bytes(std::int64_t seed_points) const;
};

std::unique_ptr<Task> start_tracker(Context& context, std::shared_ptr<const TrackerPlan> plan);

}  // namespace kiln::tract::track
