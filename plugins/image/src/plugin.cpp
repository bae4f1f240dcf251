#include <kiln/plugin.hpp>

#include "operations.hpp"

KILN_PLUGIN(operations) {
  operations["range"] = kiln::image::plan_range;
  operations["histogram"] = kiln::image::plan_histogram;
  operations["otsu_threshold"] = kiln::image::plan_otsu_threshold;
  operations["otsu"] = kiln::image::plan_otsu;
  operations["expression"] = kiln::image::plan_expression;
  operations["convert"] = kiln::image::plan_convert;
  operations["rescale"] = kiln::image::plan_rescale;
  operations["threshold"] = kiln::image::plan_threshold;
}
