#include <algorithm>
#include <kiln/device_state.hpp>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <optional>

#include "maps/maps.hpp"
#include "maps/segmentation.hpp"
#include "maps/voxel_fit.hpp"

namespace kiln::tract {
namespace brain_mask {
namespace {

struct Settings {
  Grid grid;
  std::vector<int> volumes;
  std::optional<float> threshold;
  std::int64_t margin;
};

/// Otsu's own cut, halfway between air and brain, loses the deep brain, which is far from the receive coils.
float found_threshold(const std::vector<float>& image) {
  const auto [dark, bright] = otsu_classes(image);
  return static_cast<float>(dark + (bright - dark) / 4);
}

/// Averages slab by slab, and finds the brain once the mean image is whole.
class MaskTask : public Task {
 public:
  MaskTask(Context& context, Settings settings)
      : context_(context),
        settings_(std::move(settings)),
        volumes_(context.upload(settings_.volumes)),
        means_(context.allocate(settings_.grid.voxels() * sizeof(float))),
        medians_(context.allocate(means_.bytes())) {
    context.fill(means_.data(), 0, means_.bytes());
  }

  void run(const Slab& slab) override {
    const ArrayView& dwi = slab.input("dwi");
    context_.launch("mean_image",
                    {NamedArgument::of("dwi", dwi),
                     {"voxel_count", dwi.elements() / dwi.shape[3]},
                     {"volumes", static_cast<int>(dwi.shape[3])},
                     {"listed", volumes_},
                     {"listed_count", static_cast<int>(settings_.volumes.size())},
                     {"means", means_.as<float>() + dwi.offset[0] * dwi.shape[1] * dwi.shape[2]}});
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "means", means_.data(), means_.bytes());
    return state;
  }

  /// Planes that a task has not seen are zero bits.
  void restore(const State& state, const Slab& /*whole_ports*/) override {
    merge_memory<std::uint32_t>(context_, state, "means", means_.data(), means_.bytes(), std::bit_or());
  }

  void finish(const Slab& whole_ports) override {
    const std::vector<float> image = smoothed_means();
    const float threshold = settings_.threshold ? *settings_.threshold : found_threshold(image);
    BinaryImage mask{settings_.grid.shape, std::vector<std::uint8_t>(image.size())};
    std::ranges::transform(image, mask.voxels.begin(), [&](float value) { return value > threshold; });
    mask.keep_largest_piece();
    for (std::int64_t i = 0; i < settings_.margin; ++i) mask.grow();
    mask.fill_holes();
    context_.upload(whole_ports.output("mask").data, mask.voxels.data(), mask.voxels.size());

    const std::int64_t inside = std::ranges::count(mask.voxels, 1);
    context_.report("threshold", threshold);
    context_.report("voxels", inside);
    if (inside == 0)
      context_.warn(fmt::format("the brain mask is empty: no signal is above {:g}", threshold));
  }

 private:
  std::vector<float> smoothed_means() {
    const Grid& grid = settings_.grid;
    context_.launch("median_image", {{"image", means_},
                                     {"size_x", static_cast<int>(grid.shape[0])},
                                     {"size_y", static_cast<int>(grid.shape[1])},
                                     {"size_z", static_cast<int>(grid.shape[2])},
                                     {"voxel_count", grid.voxels()},
                                     {"medians", medians_}});
    return context_.download<float>(medians_.data(), grid.voxels());
  }

  Context& context_;
  Settings settings_;
  Buffer volumes_;
  Buffer means_;
  Buffer medians_;
};

}  // namespace
}  // namespace brain_mask

Plan plan_brain_mask(Step& step) {
  const ArraySpec& dwi = step.input("dwi");
  const brain_mask::Settings settings{grid_of(dwi, "the scan"), gradients_of(dwi).weighted_volumes,
                                      step.param("threshold").as<std::optional<float>>(),
                                      step.param("grow").as_int()};
  step.use("mean_image", {.facts = {{"volumes", dwi.axes[3].size}}});
  step.use("median_image", {.constants = {{"RADIUS", step.param("median_radius")}}});

  Plan plan;
  plan.outputs["mask"] = map_spec(step, DType::uint8);
  plan.splits.push_back({.axes = {{"dwi", 0}}});
  plan.scratch_bytes = [settings](int, std::int64_t) {
    return buffer_bytes(settings.volumes) + 2 * buffer_bytes<float>(settings.grid.voxels());
  };
  plan.sharing = Sharing::parallel;
  plan.start = [settings](Context& context) {
    return std::make_unique<brain_mask::MaskTask>(context, settings);
  };
  return plan;
}

}  // namespace kiln::tract
