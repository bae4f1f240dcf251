#include "project/project.hpp"

#include <cmath>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <optional>

#include "backproject/grouping.hpp"
#include "common/axes.hpp"
#include "common/counting_task.hpp"
#include "project/projector.hpp"
#include "read/angles.hpp"

namespace kiln::tomo {
namespace {

class ProjectTask : public CountingTask {
 public:
  ProjectTask(Context& context, const Projector::Setup& setup, std::optional<double> center)
      : context_(context),
        center_(center),
        projector_(context, setup, slab_capacity(context.split(), context.max_items(), setup.rows)) {
    keep_counts_of(projector_.flaws());
  }

  void run(const Slab& slab) override {
    const ArrayView& volume = slab.input("volume");
    const std::int64_t rows = volume.shape[0];
    if (projector_.peaks() != nullptr) find_peaks(volume);
    projector_.apply(volume.as<float>(),
                     center_ ? std::vector(rows, *center_) : centers_of(slab.input("center"), rows),
                     slab.output("sinogram").as<float>(), owned_items(context_, slab, rows));
  }

  void finish(const Slab& /*whole_ports*/) override { projector_.flaws().report(); }

 private:
  // To that kernel, a volume is one projection whose rows are whole slices.
  void find_peaks(const ArrayView& volume) {
    context_.fill(projector_.peaks(), 0, volume.shape[0] * sizeof(float));
    context_.launch("slice_peaks", {{"sinogram", volume.data},
                                    {"peaks", projector_.peaks()},
                                    {"angles", std::int64_t{1}},
                                    {"rows", volume.shape[0]},
                                    {"columns", static_cast<int>(volume.shape[1] * volume.shape[2])}});
  }

  Context& context_;
  std::optional<double> center_;  ///< Unless the input gives it.
  Projector projector_;
};

void check_volume(const Step& step) {
  const ArraySpec& volume = step.input("volume");
  if (volume.elements() == 0) refuse("the volume is empty: {}", volume.to_string());
  if (volume.axes[1].size != volume.axes[2].size || volume.axes[1].size > widest_slice) {
    refuse("the slices must be squares of at most {} pixels a side, but the volume is {}", widest_slice,
           volume.to_string());
  }
  if (!step.has_input("center")) return;
  if (!step.param("center").is_null())
    step.refuse_param("center", "the input `center` already gives the centre");
  const ArraySpec& center = step.input("center");
  if (center.rank() == 1 && center.axes[0].size != volume.axes[0].size)
    refuse("there are {} centres for {} slices", center.axes[0].size, volume.axes[0].size);
}

Axis angles_to_project(Step& step) {
  const Value& count = step.param("projections");
  if (count.is_null() != step.param("angle_range").is_null())
    step.refuse_param(count.is_null() ? "angle_range" : "projections",
                      "`projections` and `angle_range` go together");
  if (std::optional<SourceAngles> angles = angles_from_params(step, count.is_null() ? 0 : count.as_int())) {
    if (angles->values.empty()) refuse("{} has no angles", angles->source);
    return make_angle_axis(step, *angles);
  }
  if (!step.has_input("like") || step.input("like").axes[angle_axis].coordinates.empty())
    refuse("there are no angles; set `angles` or `angle_range`, or connect a scan to the input `like`");
  const ArraySpec& like = step.input("like");
  return {
      .name = "angle", .size = like.axes[angle_axis].size, .unit = "rad", .coordinates = radians_of(like)};
}

std::int64_t columns_to_project(const Step& step) {
  if (!step.param("columns").is_null()) return step.param("columns").as_int();
  const std::int64_t columns = step.input(step.has_input("like") ? "like" : "volume").axes[column_axis].size;
  if (columns == 0) refuse("the input `like` has no columns");
  return columns;
}

}  // namespace

Plan plan_project(Step& step) {
  check_volume(step);
  const Axis& slices = step.input("volume").axes[0];
  const Axis& pixels = step.input("volume").axes[2];
  const Axis angles = angles_to_project(step);
  const std::int64_t columns = columns_to_project(step);
  const bool has_centers = step.has_input("center");
  const Projector::Setup setup = Projector::declare(
      step, {.radians = angles.coordinates,
             .rows = slices.size,
             .columns = static_cast<int>(columns),
             .size = static_cast<int>(pixels.size),
             .per_row = has_centers && step.input("center").rank() == 1,
             .fractions = has_centers ? fractions_of(step.input("center"), slices.size) : 1});
  if (setup.stores_halves) step.use("slice_peaks");
  std::optional<double> center;
  if (!has_centers)
    center = step.param("center").is_null() ? (setup.columns - 1) / 2.0 : step.param("center").as_number();

  Plan plan;
  plan.outputs["sinogram"] = {.dtype = DType::float32,
                              .axes = {angles,
                                       {"row", slices.size, slices.spacing, slices.unit},
                                       {"column", columns, pixels.spacing, pixels.unit}},
                              .attributes = {{projected_attribute, true}}};
  Split by_rows{.axes = {{"volume", 0}, {"sinogram", row_axis}},
                .granule = setup.lanes == 1 ? 1 : setup.lanes * setup.fractions};
  if (setup.per_row) by_rows.axes["center"] = 0;
  if (step.has_input("like") && step.input("like").axes[row_axis].size == slices.size)
    by_rows.axes["like"] = row_axis;
  plan.splits = {by_rows};
  plan.sharing = Sharing::parallel;
  plan.scratch_bytes = [=](int split, std::int64_t max_items) {
    return Projector::scratch_bytes(setup, slab_capacity(split, max_items, setup.rows));
  };
  plan.start = [=](Context& context) { return std::make_unique<ProjectTask>(context, setup, center); };
  return plan;
}

}  // namespace kiln::tomo
