// tomo.quantize: a volume as 8- or 16-bit levels, where value = offset + scale * level.
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <optional>
#include <string>

#include "common/counters.hpp"
#include "common/counting_task.hpp"
#include "volume/grey_window.hpp"
#include "volume/mask.hpp"
#include "volume/volume.hpp"

namespace kiln::tomo {
namespace {

/// The share of the voxels that may be clipped without a warning.
constexpr double tolerated_clipping = 0.01;

struct QuantizeSetup {
  DType dtype = DType::uint8;
  std::optional<GreyWindow> window;  ///< Else it comes from the input.
  float masked = 0;
  std::int64_t voxels = 0;

  [[nodiscard]] double scale(const GreyWindow& ends) const {
    return (ends.high - ends.low) / (dtype == DType::uint8 ? 255 : 65535);
  }
  /// Whether float32 can do the arithmetic.
  [[nodiscard]] bool can_use(const GreyWindow& ends) const {
    return ends.low < ends.high && std::isfinite(static_cast<float>(ends.low)) &&
           std::isnormal(static_cast<float>(1 / scale(ends)));
  }
};

class QuantizeTask : public CountingTask {
 public:
  QuantizeTask(Context& context, const QuantizeSetup& setup)
      : context_(context), setup_(setup), counters_(context, {{"clipped_voxels", ""}, {"nan_voxels", ""}}) {
    keep_counts_of(counters_);
  }

  void run(const Slab& slab) override {
    const GreyWindow window = window_of(slab);
    const std::int64_t slices = slab.input("volume").shape[0];
    const Range owned = owned_items(context_, slab, slices);
    convert(slab, window, {0, owned.begin}, nullptr);
    convert(slab, window, owned, counters_.buffer().data());
    convert(slab, window, {owned.end, slices}, nullptr);
  }

  void finish(const Slab& whole_ports) override {
    const GreyWindow window = window_of(whole_ports);
    context_.report("window", window.as_value());
    context_.report("scale", setup_.scale(window));
    context_.report("offset", window.low);
    counters_.report();
    const double share = static_cast<double>(counters_.totals()[0]) / static_cast<double>(setup_.voxels);
    if (share > tolerated_clipping) {
      context_.warn(
          fmt::format("{:.1f}% of the voxels lie outside the window [{:.4g}, {:.4g}], and were clipped",
                      100 * share, window.low, window.high));
    }
  }

 private:
  [[nodiscard]] GreyWindow window_of(const Slab& slab) const {
    if (setup_.window) return *setup_.window;
    const double* ends = slab.input("window").as<double>();
    const GreyWindow window{ends[0], ends[1]};
    if (!setup_.can_use(window)) refuse("[{}, {}] cannot be a window", window.low, window.high);
    return window;
  }

  void convert(const Slab& slab, const GreyWindow& window, Range slices, void* counters) {
    if (slices.size() == 0) return;
    const ArrayView& volume = slab.input("volume");
    const std::int64_t pixels = volume.shape[1] * volume.shape[2];
    const std::int64_t first = slices.begin * pixels;
    context_.launch("quantize", {{"volume", volume.as<float>() + first},
                                 {"levels", slab.output("levels").as<char>() + first * size_of(setup_.dtype)},
                                 {"counters", counters},
                                 {"count", slices.size() * pixels},
                                 {"low", static_cast<float>(window.low)},
                                 {"levels_per_unit", static_cast<float>(1 / setup_.scale(window))},
                                 {"masked", setup_.masked}});
  }

  Context& context_;
  QuantizeSetup setup_;
  RepairCounters counters_;
};

void check_window(const Step& step, const QuantizeSetup& setup) {
  if (setup.window) {
    if (!setup.can_use(*setup.window))
      step.refuse_param("window", "the window is beyond the range of float32");
  } else if (!step.has_input("window")) {
    refuse(
        "there is no window; give `window` as [low, high], or connect the input `window` to a tomo.window "
        "step");
  } else if (step.input("window").elements() != 2) {
    refuse("a window has two values, but the input is {}", step.input("window").to_string());
  }
}

}  // namespace

Plan plan_quantize(Step& step) {
  const ArraySpec& volume = step.input("volume");
  if (volume.elements() == 0) refuse("the volume is empty: {}", volume.to_string());
  const QuantizeSetup setup{.dtype = step.param("dtype") == "uint8" ? DType::uint8 : DType::uint16,
                            .window = GreyWindow::read(step, "window"),
                            .masked = masked_value(volume),
                            .voxels = volume.elements()};
  Plan plan;
  ArraySpec& levels = plan.outputs["levels"] = volume;
  plan.splits = {{.axes = {{"volume", 0}, {"levels", 0}}}};
  plan.sharing = Sharing::parallel;
  check_window(step, setup);
  step.use("quantize", {.constants = {{"LEVEL_TYPE", kernel_type_of(setup.dtype)}}});
  levels.dtype = setup.dtype;
  std::erase_if(levels.attributes, [](const auto& entry) { return entry.first == "mask_value"; });
  if (setup.window) {
    set(levels.attributes, "scale", setup.scale(*setup.window));
    set(levels.attributes, "offset", setup.window->low);
  }
  plan.scratch_bytes = [](int, std::int64_t) { return RepairCounters::scratch_bytes; };
  plan.start = [=](Context& context) { return std::make_unique<QuantizeTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
