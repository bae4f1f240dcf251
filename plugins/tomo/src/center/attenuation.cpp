#include <kiln/sizes.hpp>

#include "center/attenuation.hpp"

#include "common/axes.hpp"

namespace kiln::tomo {
namespace {

std::size_t bytes_of_rows(const Shape& shape, std::int64_t rows) {
  return buffer_bytes<float>(shape[angle_axis] * rows * shape[column_axis]);
}

}  // namespace

Attenuation::Setup Attenuation::declare(Step& step) {
  const ArraySpec& sinogram = step.input("sinogram");
  Setup setup{.shape = sinogram.shape(), .flat_field = Calibrator::declare_if_counts(step)};
  if (setup.flat_field) Normalizer::declare(step, sinogram, /*take_log=*/true);
  return setup;
}

std::size_t Attenuation::scratch_bytes(const Setup& setup, int split, std::int64_t max_items) {
  if (!setup.flat_field) return 0;
  const std::int64_t rows = slab_capacity(split, max_items, setup.shape[row_axis]);
  return Calibrator::scratch_bytes(*setup.flat_field, rows) + RepairCounters::scratch_bytes +
         bytes_of_rows(setup.shape, rows);
}

Attenuation::Attenuation(Context& context, const Setup& setup) {
  if (!setup.flat_field) return;
  const std::int64_t rows = slab_capacity(context.split(), context.max_items(), setup.shape[row_axis]);
  correction_.emplace(Correction{.calibrator = {context, *setup.flat_field, rows},
                                 .normalizer = {context, /*clip=*/false},
                                 .rows = context.allocate(bytes_of_rows(setup.shape, rows))});
}

ArrayView Attenuation::of(const Slab& slab) {
  ArrayView view = slab.input("sinogram");
  if (!correction_) return view;
  auto& [calibrator, normalizer, rows] = *correction_;
  calibrator.update(slab, {});
  normalizer.apply(slab, row_axis, view, calibrator.calibration(),
                   view.shape[row_axis] * view.shape[column_axis], rows.as<float>());
  view.data = rows.data();
  view.dtype = DType::float32;
  return view;
}

}  // namespace kiln::tomo
