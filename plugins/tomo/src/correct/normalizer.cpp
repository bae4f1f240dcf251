#include "correct/normalizer.hpp"

#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <limits>
#include <string>

namespace kiln::tomo {

std::int64_t columns_of(const ArraySpec& array) { return array.axes.empty() ? 1 : array.axes.back().size; }

void Normalizer::declare(Step& step, const ArraySpec& samples, bool take_log) {
  if (samples.elements() == 0) refuse("the input is empty: {}", samples.to_string());
  if (columns_of(samples) > std::int64_t{1} << 30)
    refuse("the last axis is too long: {}", samples.to_string());
  step.use("normalize",
           {.constants = {{"SAMPLE_TYPE", kernel_type_of(samples.dtype)}, {"TAKE_LOG", take_log}},
            .facts = {{"columns", columns_of(samples)}}});
}

std::vector<RepairCounters::Kind> Normalizer::repair_kinds() {
  return {{"non_finite_samples", "samples that are not finite were interpolated from their neighbours"},
          {"floored_samples", "samples with a transmission below 1e-6 were raised to that"}};
}

Normalizer::Normalizer(Context& context, bool clip)
    : context_(context),
      ceiling_(clip ? 1.0F : std::numeric_limits<float>::max()),
      repairs_(context, repair_kinds()) {}

void Normalizer::apply(const Slab& slab, int axis, const ArrayView& samples, const Calibration& calibration,
                       std::int64_t pixels, float* results) {
  // The kernel finds a sample's item from the index of its line, to count only what the slab owns.
  const Shape& shape = samples.shape;
  const bool whole = context_.split() < 0;
  const std::int64_t items = whole ? 1 : shape[axis];
  const std::int64_t item_lines = whole ? 1 : element_count({shape.begin() + axis + 1, shape.end() - 1});
  const Range counted = owned_items(context_, slab, items);
  context_.launch("normalize", {{"samples", samples.data},
                                {"offsets", calibration.offsets},
                                {"gains", calibration.gains},
                                {"results", results},
                                {"repairs", repairs_.buffer()},
                                {"frames", samples.elements() / pixels},
                                {"pixels", pixels},
                                {"width", static_cast<int>(shape.empty() ? 1 : shape.back())},
                                {"ceiling", ceiling_},
                                {"item_lines", item_lines},
                                {"items", items},
                                {"counted_begin", counted.begin},
                                {"counted_end", counted.end}});
}

}  // namespace kiln::tomo
