#include "phantom/phantom.hpp"

#include <cmath>
#include <kiln/sizes.hpp>
#include <numbers>
#include <utility>

#include "common/axes.hpp"
#include "common/overlap.hpp"
#include "phantom/model.hpp"

namespace kiln::tomo {
namespace {

struct Detector {
  float photons = 0;
  float dark = 0;
  float unevenness = 0;
  bool noise = false;
  std::int64_t seed = 0;
};

Axis read_angles(const Step& step, const PhantomModel& model) {
  Axis axis{.name = "angle", .size = step.param("projections").as_int(), .unit = "rad"};
  const Value& given = step.param("rotation");
  const double usual = model.half_acquisition ? 360 : 180;
  const double range = (given.is_null() ? usual : given.as_number()) * std::numbers::pi / 180;
  for (std::int64_t i = 0; i < axis.size; ++i) axis.coordinates.push_back(range * i / axis.size);
  return axis;
}

ArraySpec stack_of_frames(DType dtype, Axis frames, const PhantomModel& model) {
  return {.dtype = dtype, .axes = {std::move(frames), {"row", model.rows}, {"column", model.columns}}};
}

std::vector<double> directions_of(const Axis& angles) {
  std::vector<double> directions;
  for (const double angle : angles.coordinates) {
    directions.insert(directions.end(), {std::cos(angle), std::sin(angle)});
  }
  return directions;
}

/// The model on the device, with the arguments that all its kernels take.
class Renderer {
 public:
  Renderer(Context& context, const PhantomModel& model)
      : context_(context), model_(model), ellipsoids_(context.upload(model.ellipsoids)) {}

  static std::size_t scratch_bytes(const PhantomModel& model, std::int64_t angles) {
    return buffer_bytes<Ellipsoid>(std::ssize(model.ellipsoids)) + buffer_bytes<double>(2 * angles);
  }

  /// `result` runs along the rotation axis on its axis `vertical`.
  void launch(const char* job, const ArrayView& result, int vertical, bool with_phantom,
              std::vector<NamedArgument> arguments) const {
    arguments.insert(arguments.end(),
                     {{"ellipsoids", ellipsoids_},
                      {"bodies", with_phantom ? static_cast<int>(model_.ellipsoids.size()) : 0},
                      {"result", result.data},
                      {"lines", result.shape[0] * result.shape[1]},
                      {"rows", result.shape[vertical]},
                      {"width", static_cast<int>(result.shape[2])},
                      {"first_z", result.offset[vertical] - (model_.rows - 1) / 2.0},
                      {"center", model_.center}});
    context_.launch(job, arguments);
  }

 private:
  Context& context_;
  PhantomModel model_;
  Buffer ellipsoids_;
};

class VolumeTask : public Task {
 public:
  VolumeTask(Context& context, const PhantomModel& model) : renderer_(context, model) {}

  void run(const Slab& slab) override {
    renderer_.launch("phantom_volume", slab.output("volume"), 0, true, {});
  }

 private:
  Renderer renderer_;
};

class SinogramTask : public Task {
 public:
  SinogramTask(Context& context, const PhantomModel& model, const Axis& angles)
      : renderer_(context, model), directions_(context.upload(directions_of(angles))) {}

  void run(const Slab& slab) override {
    renderer_.launch("phantom_sinogram", slab.output("sinogram"), row_axis, true,
                     {{"directions", directions_}});
  }

 private:
  Renderer renderer_;
  Buffer directions_;
};

class ScanTask : public Task {
 public:
  ScanTask(Context& context, const PhantomModel& model, const Axis& angles, const Detector& detector)
      : renderer_(context, model), directions_(context.upload(directions_of(angles))), detector_(detector) {}

  void run(const Slab& slab) override {
    const ArrayView& darks = slab.output("darks");
    const std::int64_t frames = darks.shape[0];
    record(darks, 0, 0, false);
    record(slab.output("flats"), frames, detector_.photons, false);
    record(slab.output("projections"), 2 * frames, detector_.photons, true);
  }

 private:
  void record(const ArrayView& frames, std::int64_t first_frame, float photons, bool with_phantom) {
    renderer_.launch("phantom_frames", frames, row_axis, with_phantom,
                     {{"directions", directions_},
                      {"first_frame", first_frame},
                      {"first_row", frames.offset[row_axis]},
                      {"photons", photons},
                      {"dark", detector_.dark},
                      {"unevenness", detector_.unevenness},
                      {"noise", detector_.noise ? 1.0F : 0.0F},
                      {"seed", detector_.seed}});
  }

  Renderer renderer_;
  Buffer directions_;
  Detector detector_;
};

}  // namespace

Plan plan_phantom(Step& step) {
  const PhantomModel model = read_phantom_model(step);
  const Axis angles = read_angles(step, model);
  const Axis frames{.name = "frame", .size = step.param("frames").as_int()};
  const Detector detector{.photons = static_cast<float>(step.param("photons").as_number()),
                          .dark = static_cast<float>(step.param("dark").as_number()),
                          .unevenness = static_cast<float>(step.param("unevenness").as_number()),
                          .noise = step.param("noise").as_bool(),
                          .seed = step.param("random_seed").as_int()};
  step.use("phantom_frames");

  Plan plan;
  plan.outputs["projections"] = stack_of_frames(DType::uint16, angles, model);
  plan.outputs["flats"] = plan.outputs["darks"] = stack_of_frames(DType::uint16, frames, model);
  plan.splits = {{.axes = {{"projections", row_axis}, {"flats", row_axis}, {"darks", row_axis}}}};
  plan.scratch_bytes = [=](int, std::int64_t) { return Renderer::scratch_bytes(model, angles.size); };
  plan.start = [=](Context& context) { return std::make_unique<ScanTask>(context, model, angles, detector); };
  plan.sharing = Sharing::parallel;
  return plan;
}

Plan plan_phantom_sinogram(Step& step) {
  const PhantomModel model = read_phantom_model(step);
  const Axis angles = read_angles(step, model);
  step.use("phantom_sinogram");

  Plan plan;
  plan.outputs["sinogram"] = stack_of_frames(DType::float32, angles, model);
  plan.splits = {{.axes = {{"sinogram", row_axis}}}};
  plan.scratch_bytes = [=](int, std::int64_t) { return Renderer::scratch_bytes(model, angles.size); };
  plan.start = [=](Context& context) { return std::make_unique<SinogramTask>(context, model, angles); };
  plan.sharing = Sharing::parallel;
  return plan;
}

Plan plan_phantom_volume(Step& step) {
  const PhantomModel model = read_phantom_model(step);
  const std::int64_t usual =
      model.half_acquisition ? Overlap(model.center, model.columns).side() : model.columns;
  const std::int64_t side = step.param("size").is_null() ? usual : step.param("size").as_int();
  step.use("phantom_volume");

  Plan plan;
  plan.outputs["volume"] = {.dtype = DType::float32,
                            .axes = {{"slice", model.rows}, {"row", side}, {"column", side}}};
  plan.splits = {{.axes = {{"volume", 0}}}};
  plan.scratch_bytes = [=](int, std::int64_t) { return Renderer::scratch_bytes(model, 0); };
  plan.start = [=](Context& context) { return std::make_unique<VolumeTask>(context, model); };
  plan.sharing = Sharing::parallel;
  return plan;
}

}  // namespace kiln::tomo
