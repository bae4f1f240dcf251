#include "filter/row_filter.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/sizes.hpp>
#include <utility>

#include "common/axes.hpp"
#include "common/overlap.hpp"
#include "filter/fused_tables.hpp"
#include "kernels/extension.cuh"

namespace kiln::tomo {
namespace {

constexpr std::int64_t complex_bytes = 2 * sizeof(float);
constexpr std::int64_t min_chunk_bytes = std::int64_t{256} << 10;
/// Five kernels pass over a chunk, so it should stay in a GPU's L2 cache.
constexpr std::int64_t max_chunk_bytes = std::int64_t{16} << 20;

std::int64_t line_count(const RowFilter::Setup& setup, std::int64_t rows) {
  return ceil_div(setup.angles, 2) * rows;
}

/// Chunks are of equal size, and shrink with the slab so that a tight cap on memory can be met.
FftSpec chunk_of(const RowFilter::Setup& setup, std::int64_t max_rows) {
  const std::int64_t length = padded_length(setup.filtered_columns());
  const std::int64_t slab_bytes = setup.angles * max_rows * setup.columns * std::int64_t{sizeof(float)};
  const std::int64_t chunk_bytes = std::clamp(slab_bytes / 2, min_chunk_bytes, max_chunk_bytes);
  const std::int64_t lines = line_count(setup, max_rows);
  const std::int64_t chunks = ceil_div(lines, ceil_div(chunk_bytes, length * complex_bytes));
  return {.shape = {length}, .batch = ceil_div(lines, chunks)};
}

std::size_t bytes_of(const FftSpec& chunk) { return chunk.batch * chunk.shape[0] * complex_bytes; }

/// The response, with the normalisation that the two transforms leave out.
std::vector<float> scaled_response(Window window, std::int64_t length) {
  std::vector<float> scaled;
  scaled.reserve(length);
  for (const double gain : filter_response(window, length)) scaled.push_back(gain / length);
  return scaled;
}

std::size_t attenuation_bytes(const RowFilter::Setup& setup, std::int64_t max_rows) {
  return setup.extends && setup.flat_field ? buffer_bytes<float>(setup.angles * max_rows * setup.columns) : 0;
}

::tomo::Extension extension_about(double center, std::int64_t columns) {
  if (!(center >= 0 && center <= static_cast<double>(columns - 1))) {
    refuse("the centre {} is off the detector, whose columns are 0 to {}", center, columns - 1);
  }
  const Overlap overlap(center, columns);
  return {.first = overlap.is_left ? static_cast<int>(columns) : 0,
          .columns = static_cast<int>(columns),
          .axis = static_cast<float>(center),
          .slope = static_cast<float>((overlap.is_left ? 1 : -1) / overlap.columns)};
}

std::vector<RepairCounters::Kind> repair_kinds(const RowFilter::Setup& setup) {
  if (setup.flat_field) return Normalizer::repair_kinds();
  return {
      {"non_finite_samples", "sinogram samples that are not finite were interpolated from their neighbours"}};
}

}  // namespace

RowFilter::Setup RowFilter::declare(Step& step, const ArraySpec& sinogram, bool extends) {
  if (sinogram.elements() == 0) refuse("the sinogram is empty: {}", sinogram.to_string());
  if (sinogram.axes[column_axis].size > widest_detector)
    refuse("the sinogram is {}, but may have at most {} columns", sinogram.to_string(), widest_detector);
  Setup setup{.window = window_named(step.param("filter").as_string()),
              .pad_with_edge = step.param("padding").as_string() == "edge",
              .angles = sinogram.axes[angle_axis].size,
              .columns = sinogram.axes[column_axis].size,
              .extends = extends,
              .flat_field = Calibrator::declare_if_counts(step)};
  const Value::Map facts = {{"columns", setup.filtered_columns()}};
  const Value::Map macros =
      step.use("filter_pack", {.constants = {{"LENGTH", padded_length(setup.filtered_columns())},
                                             {"SAMPLE_TYPE", kernel_type_of(sinogram.dtype)},
                                             {"FLAT_FIELD", setup.flat_field.has_value()},
                                             {"EXTENDS", extends}},
                               .facts = facts});
  if (const Value* points = find(macros, "FFT_POINTS")) {
    setup.fused_points = points->as_int();
    return setup;
  }
  if (setup.flat_field) Normalizer::declare(step, sinogram, /*take_log=*/true);
  for (const char* job : {"filter_multiply", "filter_unpack"}) step.use(job, {.facts = facts});
  return setup;
}

std::size_t RowFilter::scratch_bytes(const Setup& setup, std::int64_t max_rows) {
  const std::int64_t length = padded_length(setup.filtered_columns());
  const std::size_t either_route =
      buffer_bytes<float>(length) + 2 * RepairCounters::scratch_bytes +
      (setup.extends ? buffer_bytes<::tomo::Extension>(max_rows) : 0) +
      (setup.flat_field ? Calibrator::scratch_bytes(*setup.flat_field, max_rows) : 0);
  if (setup.is_fused()) return either_route + buffer_bytes<std::complex<float>>(2 * length);
  const FftSpec chunk = chunk_of(setup, max_rows);
  return either_route + bytes_of(chunk) + chunk.workspace_bytes() + attenuation_bytes(setup, max_rows);
}

RowFilter::RowFilter(Context& context, const Setup& setup, std::int64_t max_rows)
    : context_(context), setup_(setup), repairs_(context, repair_kinds(setup)) {
  if (setup.flat_field) calibrator_.emplace(context, *setup.flat_field, max_rows);
  if (setup.extends) extensions_ = context.allocate(buffer_bytes<::tomo::Extension>(max_rows));
  const std::int64_t length = padded_length(setup.filtered_columns());
  const std::vector<float> response = scaled_response(setup.window, length);
  if (setup.is_fused()) {
    response_ = context.upload(in_thread_order(response, setup.fused_points));
    twiddles_ = context.upload(stage_twiddles(length, setup.fused_points));
    return;
  }
  response_ = context.upload(response);
  if (setup.flat_field) normalizer_.emplace(context, /*clip=*/false);
  if (const std::size_t bytes = attenuation_bytes(setup, max_rows); bytes > 0)
    attenuation_ = context.allocate(bytes);
  chunk_ = chunk_of(setup, max_rows);
  lines_ = context.allocate(bytes_of(chunk_));
  fft_ = context.make_fft(chunk_);
  // The transform also runs over the lines that a short chunk leaves unused.
  context.fill(lines_.data(), 0, lines_.bytes());
}

void RowFilter::apply(const Slab& slab, float* out, float* peaks) {
  const ArrayView& sinogram = slab.input("sinogram");
  const std::int64_t rows = sinogram.shape[row_axis];
  const Range counted_rows = owned_items(context_, slab, rows);
  const void* in = sinogram.data;
  if (calibrator_) {
    calibrator_->update(slab, counted_rows);
    if (normalizer_) {
      float* attenuation = setup_.extends ? attenuation_.as<float>() : out;
      normalizer_->apply(slab, row_axis, sinogram, calibrator_->calibration(), rows * setup_.columns,
                         attenuation);
      in = attenuation;
    }
  }
  if (setup_.extends) upload_extensions(slab.input("center"), rows);
  if (peaks != nullptr) context_.fill(peaks, 0, rows * sizeof(float));
  std::vector<NamedArgument> arguments{
      {"sinogram", in},
      {"filtered", out},
      {"peaks", peaks},
      {"response", response_},
      {"repairs", repairs_.buffer()},
      {"angles", setup_.angles},
      {"rows", rows},
      {"width", static_cast<int>(setup_.filtered_columns())},
      {"extensions", extensions_},
      {"pad_with_edge", static_cast<int>(setup_.pad_with_edge)},
      {"counted_begin", counted_rows.begin},
      {"counted_end", counted_rows.end},
  };
  if (setup_.is_fused()) {
    run_fused(std::move(arguments), line_count(setup_, rows));
  } else {
    run_in_chunks(arguments, line_count(setup_, rows));
  }
}

double RowFilter::center_in_output(double center) const {
  return setup_.extends ? center + extension_about(center, setup_.columns).first : center;
}

void RowFilter::upload_extensions(const ArrayView& center, std::int64_t rows) {
  std::vector<::tomo::Extension> extensions(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    extensions[row] = extension_about(center.as<double>()[center.shape.empty() ? 0 : row], setup_.columns);
  }
  context_.upload(extensions_.data(), extensions.data(), extensions.size() * sizeof(::tomo::Extension));
}

void RowFilter::finish() const {
  if (calibrator_) calibrator_->finish();
  normalizer_ ? normalizer_->finish() : repairs_.report();
}

void RowFilter::save(State& state) const {
  if (calibrator_) calibrator_->save(state);
  normalizer_ ? normalizer_->save(state) : repairs_.save(state);
}

void RowFilter::restore(const State& state) {
  if (calibrator_) calibrator_->restore(state);
  normalizer_ ? normalizer_->restore(state) : repairs_.restore(state);
}

void RowFilter::run_fused(std::vector<NamedArgument> arguments, std::int64_t lines) {
  const Normalizer::Calibration calibration =
      calibrator_ ? calibrator_->calibration() : Normalizer::Calibration{};
  arguments.insert(arguments.end(), {{"offsets", calibration.offsets},
                                     {"gains", calibration.gains},
                                     {"twiddles", twiddles_},
                                     {"line_count", lines}});
  context_.launch("filter_pack", arguments);
}

void RowFilter::run_in_chunks(const std::vector<NamedArgument>& shared_arguments, std::int64_t lines) {
  for (std::int64_t first = 0; first < lines; first += chunk_.batch) {
    std::vector<NamedArgument> arguments = shared_arguments;
    arguments.insert(arguments.end(), {{"lines", lines_},
                                       {"length", static_cast<int>(chunk_.shape[0])},
                                       {"first_line", first},
                                       {"line_count", std::min(chunk_.batch, lines - first)}});
    context_.launch("filter_pack", arguments);
    fft_->forward(lines_.data());
    context_.launch("filter_multiply", arguments);
    fft_->inverse(lines_.data());
    context_.launch("filter_unpack", arguments);
  }
}

}  // namespace kiln::tomo
