#include <kiln/plugin.hpp>

#include "artefacts/artefacts.hpp"
#include "backproject/backproject.hpp"
#include "center/center.hpp"
#include "correct/correct.hpp"
#include "filter/filter.hpp"
#include "iterative/iterative.hpp"
#include "paganin/paganin.hpp"
#include "phantom/phantom.hpp"
#include "project/project.hpp"
#include "read/read.hpp"
#include "resize/resize.hpp"
#include "sweep/sweep.hpp"
#include "volume/volume.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::tomo;
  operations["read"] = plan_read;
  operations["read_sinogram"] = plan_read_sinogram;
  operations["crop"] = plan_crop;
  operations["bin"] = plan_bin;
  operations["flat_field"] = plan_flat_field;
  operations["minus_log"] = plan_minus_log;
  operations["paganin"] = plan_paganin;
  operations["outliers"] = plan_outliers;
  operations["stripes"] = plan_stripes;
  operations["center"] = plan_center;
  operations["center_sweep"] = plan_center_sweep;
  operations["filter"] = plan_filter;
  operations["backproject"] = plan_backproject;
  operations["fbp"] = plan_fbp;
  operations["project"] = plan_project;
  operations["iterative"] = plan_iterative;
  operations["mask"] = plan_mask;
  operations["window"] = plan_window;
  operations["quantize"] = plan_quantize;
  operations["phantom"] = plan_phantom;
  operations["phantom_sinogram"] = plan_phantom_sinogram;
  operations["phantom_volume"] = plan_phantom_volume;
}
