#include <kiln/plugin.hpp>

#include "operations.hpp"

KILN_PLUGIN(operations) {
  operations["range"] = kiln::image::plan_range;
  operations["histogram"] = kiln::image::plan_histogram;
  operations["otsu_threshold"] = kiln::image::plan_otsu_threshold;
  operations["otsu"] = kiln::image::plan_otsu;
}
