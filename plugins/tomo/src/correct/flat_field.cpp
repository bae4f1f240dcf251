#include <kiln/error.hpp>

#include "common/slabs.hpp"
#include "correct/correct.hpp"
#include "correct/normalizer.hpp"

namespace kiln::tomo {
namespace {

/// Indices into `Plan::splits`.
constexpr int by_row = 0;
constexpr int by_angle = 1;

struct Setup {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool has_darks = false;
  bool clip = false;

  [[nodiscard]] std::int64_t max_pixels(int split, std::int64_t max_items) const {
    return (split == by_row ? max_items : rows) * columns;
  }
};

class FlatFieldTask : public Task {
 public:
  FlatFieldTask(Context& context, const Setup& setup)
      : context_(context),
        setup_(setup),
        calibration_{allocate_frame(), allocate_frame()},
        normalizer_(context, setup.clip),
        repairs_(context,
                 {{"dead_pixels",
                   "pixels whose flat is not above their dark were interpolated from their neighbours"},
                  {"non_finite_references", "flat and dark samples that are not finite were left out"}}) {}

  void run(const Slab& slab) override {
    const ArrayView& projections = slab.input("projections");
    const std::int64_t rows = projections.shape[row_axis];
    const bool cut_by_row = context_.split() == by_row;
    if (cut_by_row || !calibrated_) {
      calibrate(slab, rows, cut_by_row ? owned_items(context_, slab, rows) : Range{0, rows});
    }
    normalizer_.apply(slab, cut_by_row ? row_axis : angle_axis, projections, calibration_,
                      rows * setup_.columns, slab.output("corrected"));
  }

  void finish(const Slab& /*whole_ports*/) override {
    repairs_.report();
    normalizer_.finish();
  }

 private:
  Buffer allocate_frame() {
    return context_.allocate(setup_.max_pixels(context_.split(), context_.max_items()) * sizeof(float));
  }

  void calibrate(const Slab& slab, std::int64_t rows, Range counted_rows) {
    const ArrayView& flats = slab.input("flats");
    const ArrayView darks = setup_.has_darks ? slab.input("darks") : ArrayView{.shape = {0}, .offset = {0}};
    context_.launch("flat_means", {{"flats", flats.data},
                                   {"darks", darks.data},
                                   {"offsets", calibration_.offsets},
                                   {"gains", calibration_.gains},
                                   {"repairs", repairs_.buffer()},
                                   {"flat_frames", static_cast<int>(flats.shape[0])},
                                   {"dark_frames", static_cast<int>(darks.shape[0])},
                                   {"pixels", rows * setup_.columns},
                                   {"counted_begin", counted_rows.begin * setup_.columns},
                                   {"counted_end", counted_rows.end * setup_.columns}});
    calibrated_ = true;
  }

  Context& context_;
  Setup setup_;
  Normalizer::Calibration calibration_;
  Normalizer normalizer_;
  RepairCounters repairs_;
  bool calibrated_ = false;
};

void check_frame_size(const Step& step, const char* port) {
  const ArraySpec& projections = step.input("projections");
  const ArraySpec& frames = step.input(port);
  for (const int axis : {row_axis, column_axis}) {
    if (frames.axes[axis].size != projections.axes[axis].size) {
      refuse("the {} are {}, but the projections are {}; their rows and columns must agree", port,
             frames.to_string(), projections.to_string());
    }
  }
}

}  // namespace

Plan plan_flat_field(Step& step) {
  const ArraySpec& projections = step.input("projections");
  const ArraySpec& flats = step.input("flats");
  const Setup setup{.rows = projections.axes[row_axis].size,
                    .columns = projections.axes[column_axis].size,
                    .has_darks = step.has_input("darks"),
                    .clip = step.param("clip").as_bool()};
  check_frame_size(step, "flats");
  if (setup.has_darks) check_frame_size(step, "darks");
  if (flats.axes[0].size == 0) refuse("there are no flats; tomo.minus_log needs none");

  const DType dark_type = setup.has_darks ? step.input("darks").dtype : flats.dtype;
  step.use("flat_means",
           {.constants = {{"FLAT_TYPE", kernel_type(flats.dtype)}, {"DARK_TYPE", kernel_type(dark_type)}}});
  Normalizer::declare(step, projections, step.param("log").as_bool());

  Plan plan;
  plan.outputs["corrected"] = projections;
  plan.outputs["corrected"].dtype = DType::float32;
  plan.splits.resize(2);
  plan.splits[by_row].axes = {{"projections", row_axis}, {"flats", row_axis}, {"corrected", row_axis}};
  if (setup.has_darks) plan.splits[by_row].axes["darks"] = row_axis;
  plan.splits[by_angle].axes = {{"projections", angle_axis}, {"corrected", angle_axis}};
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return 2 * (buffer_bytes<float>(setup.max_pixels(split, max_items)) + RepairCounters::scratch_bytes);
  };
  plan.start = [=](Context& context) { return std::make_unique<FlatFieldTask>(context, setup); };
  return plan;
}

}  // namespace kiln::tomo
