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
  operations["brain_mask"] = plan_brain_mask;
  operations["tensor"] = plan_tensor;
  operations["qball"] = plan_qball;
  operations["csd"] = plan_csd;
  operations["bootstrap"] = track::plan_bootstrap;
  operations["track"] = track::plan_track;
  operations["bootstrap_step"] = track::plan_bootstrap_step;
  operations["read_tractogram"] = plan_read_tractogram;
  operations["write_tractogram"] = plan_write_tractogram;
  operations["select"] = plan_select;
  operations["density"] = plan_density;
  operations["connectome"] = plan_connectome;
  operations["preview"] = plan_preview;
}
