#include <kiln/plugin.hpp>

#include "operations.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::eikonal;
  operations["model"] = plan_model;
  operations["travel_time"] = plan_travel_time;
  operations["distance"] = plan_distance;
  operations["segment"] = plan_segment;
  operations["arrivals"] = plan_arrivals;
  operations["rays"] = plan_rays;
  operations["write_arrivals"] = plan_write_arrivals;
  operations["write_rays"] = plan_write_rays;
  operations["preview"] = plan_preview;
}
