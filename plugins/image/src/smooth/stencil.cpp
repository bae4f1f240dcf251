#include "smooth/stencil.hpp"

#include <array>
#include <kiln/error.hpp>
#include <memory>

namespace kiln::image::smooth {
namespace {

class StencilTask : public Task {
 public:
  StencilTask(Context& context, Border border, const Argument& cval, const ::image::Scales& scales)
      : context_(context), border_(border), cval_(cval), scales_(scales) {}

  void run(const Slab& slab) override {
    if (slab.output("result").elements() == 0) return;
    const std::vector<Window> windows = windows_of(slab);
    const Box box = box_of(windows);
    context_.launch("stencil", {{"samples", slab.input("image").data},
                                {"results", slab.output("result").data},
                                {"box", box},
                                {"border", border_},
                                {"cval", cval_},
                                {"scales", scales_},
                                {"volumes", volumes_of(windows)},
                                {"planes", box.z.count},
                                {"rows", box.y.count},
                                {"columns", box.x.count}});
  }

 private:
  Context& context_;
  Border border_;
  Argument cval_;
  ::image::Scales scales_;
};

}  // namespace

Plan plan_stencil(Step& step, Setting setting, Stencil stencil, const std::vector<int>& derived,
                  Total total) {
  if (stencil == Stencil::central) setting.border = Border::nearest;
  const int z = setting.image.rank() - 3;
  const bool smooths = stencil == Stencil::sobel || stencil == Stencil::prewitt;
  Shape radii(setting.image.rank());
  int spanned_bits = 0;
  for (const int axis : smooths ? setting.axes : derived) {
    if (axis < z) {
      step.refuse_param("axes",
                        fmt::format("differences work along the last three axes alone, and the image is "
                                    "{}; name those in 'axes', or give 'sigma'",
                                    setting.image.to_string()));
    }
    radii[axis] = 1;
    spanned_bits |= 1 << (axis - z);
  }
  const std::vector<double> spacing = setting.spacing(step);
  std::array<double, 3> scales = {};
  int derived_bits = 0;
  for (const int axis : derived) {
    scales.at(axis - z) = 1 / (stencil == Stencil::laplace ? spacing[axis] * spacing[axis] : spacing[axis]);
    derived_bits |= 1 << (axis - z);
  }

  JobRequest request = setting.request(setting.image.dtype, setting.result);
  request.constants.insert(request.constants.end(), {{"STENCIL", static_cast<int>(stencil)},
                                                     {"SPANNED", spanned_bits},
                                                     {"DERIVED", derived_bits},
                                                     {"MAGNITUDE", total == Total::magnitude},
                                                     {"PADS", setting.border == Border::constant}});
  request.facts.emplace_back("width", setting.image.axes.back().size);
  step.use("stencil", request);
  Plan plan = setting.plan(radii);
  plan.start = [border = setting.border, cval = setting.real_argument(setting.cval),
                scales](Context& context) {
    return std::make_unique<StencilTask>(context, border, cval,
                                         ::image::Scales{scales[0], scales[1], scales[2]});
  };
  return plan;
}

}  // namespace kiln::image::smooth
