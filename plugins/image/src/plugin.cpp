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
  operations["median"] = kiln::image::plan_median;
  operations["erode"] = kiln::image::plan_erode;
  operations["dilate"] = kiln::image::plan_dilate;
  operations["open"] = kiln::image::plan_open;
  operations["close"] = kiln::image::plan_close;
  operations["white_tophat"] = kiln::image::plan_white_tophat;
  operations["black_tophat"] = kiln::image::plan_black_tophat;
  operations["morphological_gradient"] = kiln::image::plan_morphological_gradient;
  operations["label_parts"] = kiln::image::plan_label_parts;
  operations["label"] = kiln::image::plan_label;
  operations["regions"] = kiln::image::plan_regions;
  operations["crop"] = kiln::image::plan_crop;
  operations["pad"] = kiln::image::plan_pad;
  operations["bin"] = kiln::image::plan_bin;
  operations["resize"] = kiln::image::plan_resize;
  operations["transpose"] = kiln::image::plan_transpose;
}
