#include <kiln/plugin.hpp>
#include <memory>

namespace {

struct Line {
  float gain;
  float offset;
};

/// Gets the arrays slab by slab, already on the device, and launches kernels on them.
class ScaleTask : public kiln::Task {
 public:
  ScaleTask(kiln::Context& context, Line line) : context_(context), line_(line) {}

  void run(const kiln::Slab& slab) override {
    const kiln::ArrayView& image = slab.input("image");
    context_.launch("scale", {{"image", image.data},
                              {"result", slab.output("result").data},
                              {"count", image.elements()},
                              {"gain", line_.gain},
                              {"offset", line_.offset}});
  }

 private:
  kiln::Context& context_;
  Line line_;
};

/// Runs before any data is read. It settles the outputs' shapes, and the ways to cut the work.
kiln::Plan plan_scale(kiln::Step& step) {
  const kiln::ArraySpec& image = step.input("image");
  const Line line{static_cast<float>(step.param("gain").as_number()),
                  static_cast<float>(step.param("offset").as_number())};
  step.use("scale");

  kiln::Plan plan;
  plan.outputs["result"] = image;
  for (int axis = 0; axis < image.rank(); ++axis)
    plan.splits.push_back({.axes = {{"image", axis}, {"result", axis}}});
  plan.sharing = kiln::Sharing::parallel;
  plan.start = [line](kiln::Context& context) { return std::make_unique<ScaleTask>(context, line); };
  return plan;
}

}  // namespace

KILN_PLUGIN(operations) { operations["scale"] = plan_scale; }
