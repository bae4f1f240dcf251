#include "filter/row_filter.hpp"

#include <algorithm>
#include <kiln/error.hpp>
#include <vector>

#include "common/slabs.hpp"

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
  const std::int64_t length = padded_length(setup.columns);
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

}  // namespace

RowFilter::Setup RowFilter::declare(Step& step, const ArraySpec& sinogram) {
  if (sinogram.elements() == 0) refuse("the sinogram is empty: {}", sinogram.to_string());
  const Setup setup{.window = window_named(step.param("filter").as_string()),
                    .pad_with_edge = step.param("padding").as_string() == "edge",
                    .angles = sinogram.axes[angle_axis].size,
                    .columns = sinogram.axes[column_axis].size};
  for (const char* job : {"filter_pack", "filter_multiply", "filter_unpack"}) {
    step.use(job, {.facts = {{"columns", setup.columns}}});
  }
  return setup;
}

std::size_t RowFilter::scratch_bytes(const Setup& setup, std::int64_t max_rows) {
  const FftSpec chunk = chunk_of(setup, max_rows);
  return bytes_of(chunk) + chunk.workspace_bytes() + chunk.shape[0] * sizeof(float) +
         RepairCounters::scratch_bytes;
}

RowFilter::RowFilter(Context& context, const Setup& setup, std::int64_t max_rows)
    : context_(context),
      setup_(setup),
      chunk_(chunk_of(setup, max_rows)),
      lines_(context.allocate(bytes_of(chunk_))),
      response_(context.upload(scaled_response(setup.window, chunk_.shape[0]))),
      fft_(context.make_fft(chunk_)),
      repairs_(context, {{"non_finite_samples",
                          "sinogram samples that are not finite were interpolated from their neighbours"}}) {
  // The transform also runs over the lines that a short chunk leaves unused.
  context.fill(lines_.data(), 0, lines_.bytes());
}

void RowFilter::apply(const float* in, float* out, std::int64_t rows, Range counted_rows) {
  const std::int64_t total = line_count(setup_, rows);
  for (std::int64_t first = 0; first < total; first += chunk_.batch) {
    const std::vector<NamedArgument> arguments{
        {"sinogram", in},
        {"filtered", out},
        {"lines", lines_},
        {"response", response_},
        {"repairs", repairs_.buffer()},
        {"first_line", first},
        {"line_count", std::min(chunk_.batch, total - first)},
        {"angles", setup_.angles},
        {"rows", rows},
        {"width", static_cast<int>(setup_.columns)},
        {"length", static_cast<int>(chunk_.shape[0])},
        {"pad_with_edge", static_cast<int>(setup_.pad_with_edge)},
        {"counted_begin", counted_rows.begin},
        {"counted_end", counted_rows.end},
    };
    context_.launch("filter_pack", arguments);
    fft_->forward(lines_.data());
    context_.launch("filter_multiply", arguments);
    fft_->inverse(lines_.data());
    context_.launch("filter_unpack", arguments);
  }
}

}  // namespace kiln::tomo
