// tomo.window: percentiles of a few slices, found before the rest of the volume is made.
#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <numeric>
#include <vector>

#include "volume/grey_window.hpp"
#include "volume/mask.hpp"
#include "volume/volume.hpp"

namespace kiln::tomo {
namespace {

/// Enough for the percentile 99.99 to rest on a hundred of them.
constexpr std::int64_t most_window_voxels = std::int64_t{1} << 20;

struct WindowSetup {
  Range slices;
  GreyWindow percentiles;
  std::int64_t stride = 1;  ///< Between the voxels that are looked at.
  float masked = 0;
};

class WindowTask : public Task {
 public:
  WindowTask(Context& context, const WindowSetup& setup) : context_(context), setup_(setup) {}

  void run(const Slab& slab) override {
    const ArrayView& volume = slab.input("volume");
    const std::int64_t pixels = volume.shape[1] * volume.shape[2];
    const Range held = volume.range(0);
    const std::int64_t end = std::min(held.end, setup_.slices.end) * pixels;
    // Counted through the whole volume, so that every cut into slabs takes the same voxels.
    std::int64_t voxel = round_up(std::max(held.begin, setup_.slices.begin) * pixels, setup_.stride);
    for (; voxel < end; voxel += setup_.stride) {
      const float value = volume.as<float>()[voxel - held.begin * pixels];
      if (std::isfinite(value) && value != setup_.masked) values_.push_back(value);
    }
  }

  void finish(const Slab& whole_ports) override {
    const GreyWindow window = GreyWindow::of_percentiles(values_, setup_.percentiles);
    if (std::ranges::all_of(values_, [&](float value) { return value == values_[0]; })) {
      context_.warn(fmt::format(
          "slices {} to {} are blank, so the window {} is a guess; give a window, or other `slices`",
          setup_.slices.begin, setup_.slices.end - 1, window.as_value().to_string()));
    }
    auto* ends = whole_ports.output("window").as<double>();
    ends[0] = window.low;
    ends[1] = window.high;
    context_.report("window", window.as_value());
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    state.put("values", values_);
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    const std::vector<float> more = state.get_vector<float>("values");
    values_.insert(values_.end(), more.begin(), more.end());
  }

 private:
  Context& context_;
  WindowSetup setup_;
  std::vector<float> values_;
};

Range sampled_slices(const Step& step, std::int64_t all) {
  const Value& slices = step.param("slices");
  Range range;
  if (slices.is_int()) {
    const std::int64_t count = std::clamp<std::int64_t>(slices.as_int(), 0, all);
    range = {(all - count) / 2, (all - count) / 2 + count};
  } else if (const Value::List& ends = slices.as_list(); ends.size() == 2) {
    range = {ends[0].as_int(), ends[1].as_int()};
  }
  if (range.begin < 0 || range.end <= range.begin || range.end > all) {
    step.refuse_param(
        "slices", fmt::format("expected a count, or [first, end) among the volume's {} slices, not {}", all,
                              slices.to_string()));
  }
  return range;
}

}  // namespace

Plan plan_window(Step& step) {
  const ArraySpec& volume = step.input("volume");
  if (volume.elements() == 0) refuse("the volume is empty: {}", volume.to_string());
  WindowSetup setup{.slices = sampled_slices(step, volume.axes[0].size),
                    .percentiles = GreyWindow::read(step, "percentiles").value_or(GreyWindow{}),
                    .masked = masked_value(volume)};
  const std::int64_t pixels = volume.axes[1].size * volume.axes[2].size;
  setup.stride = ceil_div(setup.slices.size() * pixels, most_window_voxels);
  // A common factor would leave whole columns unseen.
  while (std::gcd(setup.stride, pixels) > 1) ++setup.stride;

  Plan plan;
  plan.outputs["window"] = ArraySpec::of(DType::float64, {2});
  plan.splits = {{.axes = {{"volume", 0}}, .sample = setup.slices}};
  plan.start = [=](Context& context) { return std::make_unique<WindowTask>(context, setup); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::tomo
