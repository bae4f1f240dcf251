#include "read/mean_frame.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <type_traits>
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

  /// Reads `width` samples, even at the end of a frame.
  template <class Sample>
  void add(const Sample* pixels) {
    std::array<float, width> samples{};
    for (std::size_t i = 0; i < width; ++i) samples[i] = pixels[i];
    for (std::size_t i = 0; i < width; ++i) {
      const int is_usable = std::is_integral_v<Sample> || std::abs(samples[i]) <= largest_usable;
      const auto sample = std::bit_cast<float>(std::bit_cast<int>(samples[i]) & -is_usable);
      counts_[i] += is_usable;
      peaks_[i] = peaks_[i] > sample ? peaks_[i] : sample;
      sums_[i] += sample;
      squares_[i] += double{sample} * sample;
    }
  }

  [[nodiscard]] double mean(std::size_t i, Averaging averaging) const {
    if (counts_[i] == 0) return NAN;
    const double plain = sums_[i] / counts_[i];
    const int others = counts_[i] - 1;
    if (averaging == Averaging::plain || others < fewest_others || peaks_[i] == 0) return plain;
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
    constexpr std::int64_t band_pixels = 65536;
    const std::int64_t columns = piece.shape[column_axis];
    const std::int64_t rows = round_up(ceil_div(band_pixels, columns), stack_->block()[row_axis]);
    parallel_for(ceil_div(piece.shape[row_axis], rows), [&](std::size_t index) {
      const std::int64_t first = static_cast<std::int64_t>(index) * rows;
      ArrayView band = piece;
      band.data = piece.as<float>() + first * columns;
      band.offset[row_axis] += first;
      band.shape[row_axis] = std::min(rows, piece.shape[row_axis] - first);
      // Most detectors give 16 bits, and converting them apart would double the time.
      if (stack_->spec().dtype == DType::uint16) {
        average<std::uint16_t>(band, DType::uint16);
      } else {
        average<float>(band, DType::float32);
      }
    });
  }

  template <class Sample>
  void average(const ArrayView& band, DType dtype) const {
    const std::int64_t pixels = band.elements();
    const std::int64_t count = stack_->spec().axes[frame_axis].size;
    const std::int64_t batch = std::min(round_up(8, stack_->block()[frame_axis]), count);
    std::vector<Sample> samples(batch * pixels + PixelSums::width);
    std::vector<PixelSums> sums(ceil_div(pixels, PixelSums::width));
    ArrayView frames{samples.data(), dtype, band.shape, band.offset};
    for (std::int64_t first = 0; first < count; first += batch) {
      frames.offset[frame_axis] = first;
      frames.shape[frame_axis] = std::min(batch, count - first);
      stack_->read(frames);
      add_frames<Sample>(frames, sums);
    }
    for (std::int64_t i = 0; i < pixels; ++i)
      band.as<float>()[i] =
          static_cast<float>(sums[i / PixelSums::width].mean(i % PixelSums::width, averaging_));
  }

  template <class Sample>
  static void add_frames(const ArrayView& frames, std::vector<PixelSums>& sums) {
    constexpr std::int64_t run_pixels = 512 * PixelSums::width;
    const std::int64_t pixels = frames.shape[row_axis] * frames.shape[column_axis];
    parallel_for(ceil_div(pixels, run_pixels), [&](std::size_t run) {
      const std::int64_t begin = static_cast<std::int64_t>(run) * run_pixels;
      for (std::int64_t pixel = begin; pixel < std::min(begin + run_pixels, pixels);
           pixel += PixelSums::width) {
        for (std::int64_t frame = 0; frame < frames.shape[frame_axis]; ++frame) {
          sums[pixel / PixelSums::width].add(frames.as<Sample>() + frame * pixels + pixel);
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
