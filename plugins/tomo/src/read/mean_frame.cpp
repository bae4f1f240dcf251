#include "read/mean_frame.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "common/axes.hpp"
#include "kiln/parts.hpp"

namespace kiln::tomo {
namespace {

/// Sums over frames for a few neighbouring pixels. Their number is fixed so that the loops become vector
/// code.
class PixelSums {
 public:
  static constexpr std::int64_t width = 32;

  PixelSums() { peaks_.fill(-largest_usable); }

  void add(const float* pixels, std::int64_t count) {
    std::array<float, width> samples{};
    std::copy_n(pixels, count, samples.begin());
    for (std::size_t i = 0; i < width; ++i) {
      const bool is_usable = std::abs(samples[i]) <= largest_usable;
      counts_[i] += is_usable;
      peaks_[i] = std::max(peaks_[i], is_usable ? samples[i] : -largest_usable);
      samples[i] = is_usable ? samples[i] : 0.0F;
    }
    for (std::size_t i = 0; i < width; ++i) {
      const double sample = samples[i];
      sums_[i] += sample;
      squares_[i] += sample * sample;
    }
  }

  [[nodiscard]] double mean(std::size_t i, Averaging averaging) const {
    if (counts_[i] == 0) return NAN;
    const double plain = sums_[i] / counts_[i];
    const int others = counts_[i] - 1;
    if (averaging == Averaging::plain || others < fewest_others) return plain;
    const double peak = peaks_[i];
    const double rest = (sums_[i] - peak) / others;
    const double variance = (squares_[i] - peak * peak - others * rest * rest) / (others - 1);
    return (peak - rest) * (peak - rest) > deviations * deviations * variance ? rest : plain;
  }

 private:
  /// As in the kernels, fill values count as not finite.
  static constexpr float largest_usable = 1e30F;
  /// A zinger lies this many standard deviations above the other frames, if they are enough to have one.
  static constexpr double deviations = 6;
  static constexpr int fewest_others = 4;

  std::array<double, width> sums_{};
  std::array<double, width> squares_{};
  std::array<float, width> peaks_{};
  std::array<int, width> counts_{};
};

class MeanFrame : public formats::ArrayReader {
 public:
  MeanFrame(Frames stack, Averaging averaging)
      : ArrayReader(stack->name(), ArraySpec::of(DType::float32, one_frame_of(*stack)), one_frame_of(*stack)),
        stack_(std::move(stack)),
        averaging_(averaging) {}

  [[nodiscard]] std::vector<formats::StreamAxis> stream_axes() const override {
    return stack_->stream_axes();
  }

 private:
  static Shape one_frame_of(const ArrayReader& stack) {
    return {1, stack.spec().axes[row_axis].size, stack.spec().axes[column_axis].size};
  }

  /// Threads take bands of rows that stay in their caches. Where frames are compressed whole there is one
  /// band, and they share the reading and adding within it.
  void read_piece(const ArrayView& piece) const override {
    constexpr std::int64_t band_pixels = 16384;
    const std::int64_t columns = piece.shape[column_axis];
    const std::int64_t rows = round_up(ceil_div(band_pixels, columns), stack_->block()[row_axis]);
    parallel_for(ceil_div(piece.shape[row_axis], rows), [&](std::size_t index) {
      const std::int64_t first = static_cast<std::int64_t>(index) * rows;
      ArrayView band = piece;
      band.data = piece.as<float>() + first * columns;
      band.offset[row_axis] += first;
      band.shape[row_axis] = std::min(rows, piece.shape[row_axis] - first);
      average(band);
    });
  }

  void average(const ArrayView& band) const {
    const std::int64_t pixels = band.elements();
    const std::int64_t count = stack_->spec().axes[frame_axis].size;
    const std::int64_t batch = std::min(round_up(8, stack_->block()[frame_axis]), count);
    const auto samples = std::make_unique_for_overwrite<float[]>(batch * pixels);
    std::vector<PixelSums> sums(ceil_div(pixels, PixelSums::width));
    ArrayView frames = band;
    frames.data = samples.get();
    for (std::int64_t first = 0; first < count; first += batch) {
      frames.offset[frame_axis] = first;
      frames.shape[frame_axis] = std::min(batch, count - first);
      stack_->read(frames);
      add_frames(frames, sums);
    }
    for (std::int64_t i = 0; i < pixels; ++i)
      band.as<float>()[i] =
          static_cast<float>(sums[i / PixelSums::width].mean(i % PixelSums::width, averaging_));
  }

  static void add_frames(const ArrayView& frames, std::vector<PixelSums>& sums) {
    constexpr std::int64_t run_pixels = 512 * PixelSums::width;
    const std::int64_t pixels = frames.shape[row_axis] * frames.shape[column_axis];
    parallel_for(ceil_div(pixels, run_pixels), [&](std::size_t run) {
      const std::int64_t begin = static_cast<std::int64_t>(run) * run_pixels;
      for (std::int64_t pixel = begin; pixel < std::min(begin + run_pixels, pixels);
           pixel += PixelSums::width) {
        for (std::int64_t frame = 0; frame < frames.shape[frame_axis]; ++frame) {
          sums[pixel / PixelSums::width].add(frames.as<float>() + frame * pixels + pixel,
                                             std::min(PixelSums::width, pixels - pixel));
        }
      }
    });
  }

  Frames stack_;
  Averaging averaging_;
};

}  // namespace

Frames mean_frame(Frames stack, Averaging averaging) {
  return std::make_shared<MeanFrame>(std::move(stack), averaging);
}

}  // namespace kiln::tomo
