#include <kiln/sizes.hpp>
#include <vector>

#include "common/counting_task.hpp"
#include "correct/correct.hpp"
#include "correct/normalizer.hpp"

namespace kiln::tomo {
namespace {

/// Treats each line along the last axis as a frame with no offset and one gain.
class MinusLogTask : public CountingTask {
 public:
  MinusLogTask(Context& context, std::int64_t columns, double open_beam)
      : axis_(context.split()),
        columns_(columns),
        calibration_{context.upload(std::vector<float>(columns)),
                     context.upload(std::vector<float>(columns, static_cast<float>(1 / open_beam)))},
        normalizer_(context, /*clip=*/false) {
    keep_counts_of(normalizer_);
  }

  void run(const Slab& slab) override {
    normalizer_.apply(slab, axis_, slab.input("transmission"), calibration_, columns_,
                      slab.output("attenuation").as<float>());
  }

  void finish(const Slab& /*whole_ports*/) override { normalizer_.finish(); }

 private:
  int axis_;
  std::int64_t columns_;
  Normalizer::Calibration calibration_;
  Normalizer normalizer_;
};

}  // namespace

Plan plan_minus_log(Step& step) {
  const ArraySpec& input = step.input("transmission");
  Normalizer::declare(step, input, /*take_log=*/true);
  const std::int64_t columns = columns_of(input);
  const double open_beam = step.param("open_beam").as_number();

  Plan plan;
  plan.sharing = Sharing::parallel;
  plan.outputs["attenuation"] = input;
  plan.outputs["attenuation"].dtype = DType::float32;
  for (int axis = 0; axis + 1 < input.rank(); ++axis) {
    plan.splits.push_back({.axes = {{"transmission", axis}, {"attenuation", axis}}});
  }
  plan.scratch_bytes = [=](int, std::int64_t) {
    return 2 * buffer_bytes<float>(columns) + RepairCounters::scratch_bytes;
  };
  plan.start = [=](Context& context) { return std::make_unique<MinusLogTask>(context, columns, open_beam); };
  return plan;
}

}  // namespace kiln::tomo
