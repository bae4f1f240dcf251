#include <kiln/plugin.hpp>

#include "maps/maps.hpp"
#include "phantom/phantom.hpp"
#include "read/read.hpp"
#include "streamlines/operations.hpp"
#include "track/operations.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::tract;
  operations["read"] = plan_read;
  operations["phantom"] = plan_phantom;
  operations["mask"] = plan_mask;
  operations["tensor"] = plan_tensor;
  operations["qball"] = plan_qball;
  operations["csd"] = plan_csd;
  operations["bootstrap"] = track::plan_bootstrap;
  operations["track"] = track::plan_track;
  operations["resample"] = track::plan_resample;
  operations["load"] = plan_load;
  operations["write"] = plan_write;
  operations["select"] = plan_select;
  operations["density"] = plan_density;
  operations["connectome"] = plan_connectome;
  operations["preview"] = plan_preview;
}
