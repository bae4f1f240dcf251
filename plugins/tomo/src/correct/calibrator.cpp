#include "correct/calibrator.hpp"

#include <kiln/error.hpp>
#include <kiln/sizes.hpp>

#include "common/axes.hpp"

namespace kiln::tomo {

Calibrator::Setup Calibrator::declare(Step& step, const ArraySpec& projections) {
  const ArraySpec& flats = step.input("flats");
  const Setup setup{.columns = projections.axes[column_axis].size, .has_darks = step.has_input("darks")};
  check_same_frames("flats", flats, projections);
  if (setup.has_darks) check_same_frames("darks", step.input("darks"), projections);
  if (flats.axes[0].size == 0) refuse("there are no flats; tomo.minus_log needs none");

  const DType dark_type = setup.has_darks ? step.input("darks").dtype : flats.dtype;
  step.use("flat_means", {.constants = {{"FLAT_TYPE", kernel_type_of(flats.dtype)},
                                        {"DARK_TYPE", kernel_type_of(dark_type)}}});
  return setup;
}

std::optional<Calibrator::Setup> Calibrator::declare_if_counts(Step& step) {
  const ArraySpec& sinogram = step.input("sinogram");
  if (step.has_input("flats")) return declare(step, sinogram);
  if (step.has_input("darks")) refuse("there are darks, but no flats; connect the input `flats` too");
  if (sinogram.dtype != DType::float32) {
    refuse(
        "the sinogram is {}, but attenuation must be float32; if it holds counts, connect the input `flats`, "
        "or put tomo.minus_log before this step",
        sinogram.to_string());
  }
  return std::nullopt;
}

void Calibrator::cut_by_row(const Step& step, Split& split) {
  for (const char* port : {"flats", "darks"}) {
    if (step.has_input(port)) split.axes[port] = row_axis;
  }
}

std::size_t Calibrator::scratch_bytes(const Setup& setup, std::int64_t max_rows) {
  return 2 * buffer_bytes<float>(max_rows * setup.columns) + RepairCounters::scratch_bytes;
}

Calibrator::Calibrator(Context& context, const Setup& setup, std::int64_t max_rows)
    : context_(context),
      setup_(setup),
      calibration_{context.allocate(max_rows * setup.columns * sizeof(float)),
                   context.allocate(max_rows * setup.columns * sizeof(float))},
      repairs_(context,
               {{"dead_pixels",
                 "pixels whose flat is not above their dark were interpolated from their neighbours"},
                {"non_finite_references", "flat and dark samples that are not finite were left out"}}) {}

void Calibrator::update(const Slab& slab, Range counted_rows) {
  const ArrayView& flats = slab.input("flats");
  const ArrayView darks = setup_.has_darks ? slab.input("darks") : ArrayView{.shape = {0}, .offset = {0}};
  context_.launch("flat_means", {{"flats", flats.data},
                                 {"darks", darks.data},
                                 {"offsets", calibration_.offsets},
                                 {"gains", calibration_.gains},
                                 {"repairs", repairs_.buffer()},
                                 {"flat_frames", static_cast<int>(flats.shape[0])},
                                 {"dark_frames", static_cast<int>(darks.shape[0])},
                                 {"pixels", flats.shape[row_axis] * setup_.columns},
                                 {"counted_begin", counted_rows.begin * setup_.columns},
                                 {"counted_end", counted_rows.end * setup_.columns}});
}

}  // namespace kiln::tomo
