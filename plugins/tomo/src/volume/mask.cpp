#include "volume/mask.hpp"

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <limits>

#include "volume/volume.hpp"

namespace kiln::tomo {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

class MaskTask : public Task {
 public:
  MaskTask(Context& context, const std::optional<CircularMask>& mask) : context_(context), mask_(mask) {}

  void run(const Slab& slab) override {
    const ArrayView& volume = slab.input("volume");
    const ArrayView& masked = slab.output("masked");
    const auto side = static_cast<double>(std::min(volume.shape[1], volume.shape[2]));
    if (mask_) {
      mask_->apply(context_, volume, masked, mask_->radius(side));
    } else {
      context_.copy(masked.data, volume.data, volume.bytes());
    }
  }

 private:
  Context& context_;
  std::optional<CircularMask> mask_;
};

}  // namespace

std::optional<CircularMask> CircularMask::declare(Step& step) {
  const Value& mask = step.param("mask");
  const Value& value = step.param("mask_value");
  if (mask == false) {
    if (value.is_string() || value.as_number() != 0) step.warn("`mask_value` has no effect without `mask`");
    return std::nullopt;
  }
  const double fraction = mask.is_bool() ? 1 : mask.as_number();
  if (!(fraction > 0 && fraction <= 1.5)) {
    step.refuse_param("mask",
                      fmt::format("expected true, false, or a fraction of the radius such as 0.95, not {}",
                                  mask.to_string()));
  }
  step.use("mask");
  return CircularMask{fraction, value.is_string() ? not_a_number : static_cast<float>(value.as_number())};
}

void CircularMask::note(ArraySpec& volume) const {
  if (!std::isnan(value)) set(volume.attributes, "mask_value", double{value});
}

void CircularMask::apply(Context& context, const ArrayView& from, const ArrayView& to, double radius) const {
  context.launch("mask", {{"volume", from.data},
                          {"masked", to.data},
                          {"lines", to.shape[0] * to.shape[1]},
                          {"rows", to.shape[1]},
                          {"columns", to.shape[2]},
                          {"radius", radius},
                          {"value", value}});
}

float masked_value(const ArraySpec& volume) {
  const Value* value = find(volume.attributes, "mask_value");
  return value != nullptr && value->is_number() ? static_cast<float>(value->as_number()) : not_a_number;
}

Plan plan_mask(Step& step) {
  const ArraySpec& volume = step.input("volume");
  if (volume.elements() == 0) refuse("the volume is empty: {}", volume.to_string());
  const std::optional<CircularMask> mask = CircularMask::declare(step);
  Plan plan;
  plan.outputs["masked"] = volume;
  if (mask) mask->note(plan.outputs["masked"]);
  plan.splits = {{.axes = {{"volume", 0}, {"masked", 0}}}};
  plan.start = [=](Context& context) { return std::make_unique<MaskTask>(context, mask); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::tomo
