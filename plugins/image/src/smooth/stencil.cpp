#include "smooth/stencil.hpp"

#include <algorithm>
#include <array>
#include <kiln/error.hpp>
#include <memory>

namespace kiln::image::smooth {
namespace {

class StencilTask : public Task {
 public:
  StencilTask(Context& context, Border border, const Argument& cval, const ::image::Scales& scales,
              bool is_flat)
      : context_(context), border_(border), cval_(cval), scales_(scales), is_flat_(is_flat) {}

  void run(const Slab& slab) override {
    if (slab.output("result").elements() == 0) return;
    std::vector<Window> windows = windows_of(slab);
    if (is_flat_) windows.insert(windows.end() - 1, whole_window(1));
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
  bool is_flat_;
};

}  // namespace

Plan plan_stencil(Step& step, Setting setting, Stencil stencil, const std::vector<int>& derived,
                  Total total) {
  if (!step.param("radius").is_null())
    step.refuse_param("radius", "'radius' is where a Gaussian ends, and so needs 'sigma'");
  if (stencil == Stencil::central) setting.border = Border::nearest;
  const int z = setting.image.rank() - 3;
  const bool smooths = stencil == Stencil::sobel || stencil == Stencil::prewitt;
  const std::vector<int>& spanned = smooths ? setting.axes : derived;
  // Threads go along z. Where the stencil does not, rows take the place of planes.
  const bool is_flat = std::ranges::min(spanned) > z;
  const auto place_of = [&](int axis) { return is_flat && axis == z + 1 ? 0 : axis - z; };
  Shape radii(setting.image.rank());
  int spanned_bits = 0;
  for (const int axis : spanned) {
    if (axis < z) {
      step.refuse_param("axes",
                        fmt::format("differences work along the last three axes alone, and the image is "
                                    "{}; name those in 'axes', or give 'sigma'",
                                    setting.image.to_string()));
    }
    radii[axis] = 1;
    spanned_bits |= 1 << place_of(axis);
  }
  const std::vector<double> spacing = setting.spacing(step);
  std::array<double, 3> scales = {};
  int derived_bits = 0;
  for (const int axis : derived) {
    scales.at(place_of(axis)) =
        1 / (stencil == Stencil::laplace ? spacing[axis] * spacing[axis] : spacing[axis]);
    derived_bits |= 1 << place_of(axis);
  }

  JobRequest request = setting.request(setting.image.dtype, setting.result);
  request.constants.insert(request.constants.end(), {{"STENCIL", static_cast<int>(stencil)},
                                                     {"SPANNED", spanned_bits},
                                                     {"DERIVED", derived_bits},
                                                     {"MAGNITUDE", total == Total::magnitude},
                                                     {"PADS", setting.border == Border::constant}});
  request.facts.emplace_back("height", is_flat ? 1 : setting.image.axes[z + 1].size);
  request.facts.emplace_back("width", setting.image.axes.back().size);
  step.use("stencil", request);
  Plan plan = setting.plan(radii);
  plan.start = [border = setting.border, cval = setting.real_argument(setting.cval), scales,
                is_flat](Context& context) {
    return std::make_unique<StencilTask>(context, border, cval,
                                         ::image::Scales{scales[0], scales[1], scales[2]}, is_flat);
  };
  return plan;
}

}  // namespace kiln::image::smooth
