#include <algorithm>
#include <cmath>
#include <kiln/device_state.hpp>
#include <kiln/sizes.hpp>
#include <utility>

#include "common/streamlines.hpp"
#include "formats/png.hpp"
#include "formats/staging.hpp"
#include "streamlines/launch.hpp"
#include "streamlines/operations.hpp"
#include "streamlines/picture.hpp"

namespace kiln::tract {
namespace {

/// The box around the grid, with `size` pixels along its longest side.
::tract::Canvas canvas_around(const Grid& grid, int size) {
  Vector middle{};
  Vector extent{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto voxels = static_cast<double>(grid.shape[axis]);
    middle[axis] = (voxels - 1) / 2;
    for (int row = 0; row < 3; ++row) extent[row] += voxels * std::abs(grid.to_world.column(axis)[row]);
  }
  const Vector corner = moved(grid.to_world(middle), -0.5, extent);
  const double scale = size / std::ranges::max(extent);

  ::tract::Canvas canvas{};
  canvas.pixels_per_mm = static_cast<float>(scale);
  for (int axis = 0; axis < 3; ++axis) {
    canvas.corner[axis] = static_cast<float>(corner[axis]);
    canvas.size[axis] = std::clamp(static_cast<int>(std::ceil(extent[axis] * scale)), 1, size);
  }
  canvas.first_pixel[1] = canvas.size[1] * canvas.size[2];
  canvas.first_pixel[2] = canvas.first_pixel[1] + canvas.size[0] * canvas.size[2];
  return canvas;
}

std::int64_t pixels_of(const ::tract::Canvas& canvas) {
  return canvas.first_pixel[2] + canvas.size[0] * canvas.size[1];
}

class DrawTractogramTask : public Task {
 public:
  DrawTractogramTask(Context& context, const ::tract::Canvas& canvas, std::filesystem::path path)
      : context_(context),
        canvas_(canvas),
        path_(std::move(path)),
        ink_(context.allocate(pixels_of(canvas) * sizeof(::tract::Ink))) {
    context.fill(ink_.data(), 0, ink_.bytes());
  }

  void run(const Slab& slab) override {
    launch_over(context_, "preview", slab.ragged_input("streamlines"), {{"canvas", canvas_}, {"ink", ink_}});
  }

  State save(const Slab& /*whole_ports*/) override {
    State state;
    save_memory(context_, state, "ink", ink_.data(), ink_.bytes());
    return state;
  }

  void restore(const State& state, const Slab& /*whole_ports*/) override {
    merge_memory<std::uint64_t>(context_, state, "ink", ink_.data(), ink_.bytes());
  }

  void finish(const Slab& /*whole_ports*/) override {
    const auto ink = context_.download<::tract::Ink>(ink_.data(), pixels_of(canvas_));
    const ProjectionPicture picture = compose_projections(canvas_, ink);
    formats::write_png(formats::stage(context_, path_), picture.width, picture.height, picture.rgb);
  }

 private:
  Context& context_;
  ::tract::Canvas canvas_;
  std::filesystem::path path_;
  Buffer ink_;
};

}  // namespace

Plan plan_preview(Step& step) {
  const std::filesystem::path path = step.path("path");
  const ::tract::Canvas canvas = canvas_around(map_grid(step), step.param("size").as<int>());
  step.use("preview");

  Plan plan;
  plan.splits = {{.axes = {{"streamlines", 0}}}};
  plan.scratch_bytes = [=](int, std::int64_t) { return buffer_bytes<::tract::Ink>(pixels_of(canvas)); };
  plan.sharing = Sharing::parallel;
  plan.start = [=](Context& context) { return std::make_unique<DrawTractogramTask>(context, canvas, path); };
  return plan;
}

}  // namespace kiln::tract
