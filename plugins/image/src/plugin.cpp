#include <kiln/plugin.hpp>

#include "operations.hpp"

KILN_PLUGIN(operations) {
  using namespace kiln::image;
  operations["range"] = plan_range;
  operations["histogram"] = plan_histogram;
  operations["otsu_threshold"] = plan_otsu_threshold;
  operations["otsu"] = plan_otsu;
  operations["expression"] = plan_expression;
  operations["convert"] = plan_convert;
  operations["rescale"] = plan_rescale;
  operations["threshold"] = plan_threshold;
  operations["median"] = plan_median;
  operations["erode"] = plan_erode;
  operations["dilate"] = plan_dilate;
  operations["open"] = plan_open;
  operations["close"] = plan_close;
  operations["white_tophat"] = plan_white_tophat;
  operations["black_tophat"] = plan_black_tophat;
  operations["morphological_gradient"] = plan_morphological_gradient;
  operations["label_parts"] = plan_label_parts;
  operations["label"] = plan_label;
  operations["regions"] = plan_regions;
  operations["crop"] = plan_crop;
  operations["pad"] = plan_pad;
  operations["bin"] = plan_bin;
  operations["resize"] = plan_resize;
  operations["transpose"] = plan_transpose;
  operations["gaussian"] = plan_gaussian;
  operations["uniform"] = plan_uniform;
  operations["gradient"] = plan_gradient;
  operations["laplace"] = plan_laplace;
}
