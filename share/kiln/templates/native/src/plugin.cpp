#include <kiln/plugin.hpp>

namespace {

/// Runs before any data is read. It settles the outputs' shapes, and the ways to cut the work.
kiln::Plan plan_scale(kiln::Step& step) {
  const kiln::ArraySpec& image = step.input("image");
  const auto gain = step.param("gain").as<float>();
  const auto offset = step.param("offset").as<float>();
  step.use("scale");

  kiln::Plan plan;
  plan.outputs["result"] = image;
  for (int axis = 0; axis < image.rank(); ++axis)
    plan.splits.push_back({.axes = {{"image", axis}, {"result", axis}}});
  plan.sharing = kiln::Sharing::parallel;
  // The arrays arrive slab by slab, already on the device. To carry something from one slab to the next, such
  // as a buffer or a total, derive a class from kiln::Task and make it here.
  plan.start = kiln::for_each_slab([=](kiln::Context& context, const kiln::Slab& slab) {
    context.launch("scale", {{"image", slab.input("image").data},
                             {"result", slab.output("result").data},
                             {"count", slab.input("image").elements()},
                             {"gain", gain},
                             {"offset", offset}});
  });
  return plan;
}

}  // namespace

KILN_PLUGIN(operations) { operations["scale"] = plan_scale; }
